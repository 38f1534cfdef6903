"""What an operator can set on a node."""

from pathlib import Path

from pydantic import ByteSize, Field, SecretStr

from plumbing.settings import CommonSettings


class NodeSettings(CommonSettings):
    node_name: str = Field("node-1", pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$")
    api_url: str | None = Field(None, description="Where the node joins.")
    join_token: SecretStr | None = Field(None, description="Traded once for the node's key.")
    memory_overcommit: float = Field(
        1.0, gt=0, allow_inf_nan=False, description="Memory promised for each byte there is."
    )
    thin_storage: bool = Field(False, description="Promise more storage than the disk has.")
    disk_reserve: ByteSize = Field(
        ByteSize(1024**3), ge=0, description="Producers block rather than eat into this."
    )
    node_memory: ByteSize | None = Field(None, gt=0, description="Instead of the machine's.")
    machine_id: str | None = Field(None, description="Nodes that share it share one budget.")
    shared_directory: Path | None = Field(None, description="Holds the stores of pairs.")
