<?xml version="1.0" encoding="UTF-8"?>
<!-- Upstream's default settings, plus the TLS listeners and login that mqplane has.
     The web console is left out, since mqplane starts none. -->
<beans xmlns="http://www.springframework.org/schema/beans"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
       xsi:schemaLocation="http://www.springframework.org/schema/beans
                           http://www.springframework.org/schema/beans/spring-beans.xsd
                           http://activemq.apache.org/schema/core
                           http://activemq.apache.org/schema/core/activemq-core.xsd">
  $beans
  <broker xmlns="http://activemq.apache.org/schema/core" brokerName="$name" dataDirectory="data">
    <destinationPolicy>
      <policyMap>
        <policyEntries>
          <policyEntry topic="&gt;">
            <pendingMessageLimitStrategy>
              <constantPendingMessageLimitStrategy limit="1000"/>
            </pendingMessageLimitStrategy>
          </policyEntry>
        </policyEntries>
      </policyMap>
    </destinationPolicy>
    <managementContext><managementContext createConnector="false"/></managementContext>
    <persistenceAdapter>$adapter</persistenceAdapter>
    <plugins><jaasAuthenticationPlugin configuration="activemq"/></plugins>
    <sslContext>
      <sslContext keyStore="file:broker.p12" keyStoreType="PKCS12" keyStorePassword="changeit"/>
    </sslContext>
    <systemUsage>
      <systemUsage>
        <memoryUsage><memoryUsage percentOfJvmHeap="70"/></memoryUsage>
        <storeUsage><storeUsage limit="100 gb"/></storeUsage>
        <tempUsage><tempUsage limit="50 gb"/></tempUsage>
      </systemUsage>
    </systemUsage>
    <transportConnectors>
      <transportConnector name="openwire" uri="ssl://127.0.0.1:$openwire?$options"/>
      <transportConnector name="amqp" uri="amqp+ssl://127.0.0.1:$amqp?$options"/>
      <transportConnector name="stomp" uri="stomp+ssl://127.0.0.1:$stomp?$options"/>
      <transportConnector name="mqtt" uri="mqtt+ssl://127.0.0.1:$mqtt?$options"/>
      <transportConnector name="wss" uri="wss://127.0.0.1:$websocket?$options"/>
    </transportConnectors>
  </broker>
</beans>
