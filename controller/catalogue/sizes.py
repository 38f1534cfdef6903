"""The catalogue of sizes: Amazon's, and those that the operator adds or overrides."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ByteSize, ConfigDict, Field, ValidationError

from contracts.specs import Limits
from controller.core.schemas import matching
from plumbing.errors import ActionableError
from plumbing.text import read_toml

_MIB = 1024**2
_GIB = 1024**3
_LARGEST = 1024**5

SizeName = Annotated[str, matching(r"[a-z0-9][a-z0-9.-]{0,49}", "must be like mq.m5.large")]


class Size(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    vcpus: int = Field(ge=1, le=1024)
    memory: ByteSize = Field(ge=256 * _MIB, le=_LARGEST)
    connections: int = Field(2000, ge=1, le=1_000_000)
    # ActiveMQ's journal comes in files of 32 MiB, and a store needs room for two.
    storage: ByteSize = Field(ByteSize(200 * _GIB), ge=64 * _MIB, le=_LARGEST)
    temp_storage: ByteSize = Field(ByteSize(50 * _GIB), ge=64 * _MIB, le=_LARGEST)
    hourly_price: float = Field(0, ge=0, allow_inf_nan=False)
    storage_types: tuple[Literal["efs", "ebs"], ...] = Field(("efs", "ebs"), min_length=1)

    @property
    def limits(self) -> Limits:
        return Limits(
            memory_bytes=self.memory,
            vcpus=self.vcpus,
            connections=self.connections,
            store_bytes=self.storage,
            temp_bytes=self.temp_storage,
        )


class _SizesFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1] = 1
    sizes: dict[SizeName, Size] = {}


def load_sizes(operator_file: Path | None, home: Path) -> dict[str, Size]:
    sizes = _read(Path(__file__).with_name("sizes.toml"))
    path = operator_file or home / "sizes.toml"
    return sizes | _read(path) if operator_file or path.exists() else sizes


def _read(path: Path) -> dict[str, Size]:
    try:
        return _SizesFile.model_validate(read_toml(path)).sizes
    except ValidationError as error:
        problems = error.errors()
        # An unquoted name with dots nests tables, which shows up as unknown keys.
        problem = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
        place = ".".join(map(str, problem["loc"]))
        reason = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            reason = 'no such key (a name with dots needs quotes: [sizes."mq.my.size"])'
        raise ActionableError(f"{path}: {place}: {reason}.") from None
