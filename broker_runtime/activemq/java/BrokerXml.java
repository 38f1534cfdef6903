package mqplane;

import java.beans.PropertyEditorManager;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.security.AuthorizationMap;
import org.apache.activemq.security.AuthorizationPlugin;
import org.apache.xbean.spring.context.ResourceXmlApplicationContext;
import org.apache.xbean.spring.context.impl.URIEditor;
import org.springframework.beans.PropertyValue;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.xml.XmlBeanDefinitionReader;
import org.springframework.core.io.ByteArrayResource;

/** activemq.xml as it was at one moment, and the objects that Spring makes of it. */
final class BrokerXml {
    /** Stands in for the broker, so that reading a changed file makes no second one. */
    public static final class LiveParts {
        private static final Set<String> PROPERTIES = Set.of("destinationPolicy", "plugins");

        PolicyMap policies;
        AuthorizationMap authorization;

        public void setDestinationPolicy(PolicyMap map) {
            policies = map;
        }

        public void setPlugins(BrokerPlugin[] plugins) {
            for (BrokerPlugin plugin : plugins) {
                if (plugin instanceof AuthorizationPlugin found) {
                    authorization = found.getMap();
                }
            }
        }
    }

    private final byte[] content;

    BrokerXml(Path file) throws IOException {
        content = Files.readAllBytes(file);
    }

    boolean isSameAs(BrokerXml other) {
        return Arrays.equals(content, other.content);
    }

    BrokerService broker(boolean persistent) {
        PropertyEditorManager.registerEditor(URI.class, URIEditor.class);
        return build(BrokerService.class, definition -> {
            if (!persistent) {
                definition.getPropertyValues().add("persistent", "false");
                definition.getPropertyValues().removePropertyValue("persistenceAdapter");
            }
        });
    }

    LiveParts liveParts() {
        return build(LiveParts.class, definition -> {
            definition.setBeanClass(LiveParts.class);
            definition.setInitMethodName(null);
            definition.setDestroyMethodName(null);
            List<PropertyValue> properties = definition.getPropertyValues().getPropertyValueList();
            properties.removeIf(property -> !LiveParts.PROPERTIES.contains(property.getName()));
        });
    }

    private <T> T build(Class<T> type, Consumer<AbstractBeanDefinition> adjustBroker) {
        return new ResourceXmlApplicationContext(new ByteArrayResource(content, "activemq.xml")) {
            @Override
            protected void initBeanDefinitionReader(XmlBeanDefinitionReader reader) {
                reader.setValidating(false);
            }

            @Override
            protected void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
                adjustBroker.accept((AbstractBeanDefinition) beans.getBeanDefinition("broker"));
            }
        }.getBean("broker", type);
    }
}
