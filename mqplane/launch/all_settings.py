"""The settings of every process, for the commands that check them together."""

from api.settings import ApiSettings
from broker_runtime.settings import NodeSettings
from controller.settings import PlaneSettings
from plumbing.settings import load_settings, refuse_unknown_settings


def load_all_settings() -> tuple[ApiSettings, PlaneSettings, NodeSettings]:
    refuse_unknown_settings(ApiSettings, PlaneSettings, NodeSettings)
    return load_settings(ApiSettings), load_settings(PlaneSettings), load_settings(NodeSettings)
