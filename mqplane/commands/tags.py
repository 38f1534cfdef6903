"""What `broker tag` and `config tag` share."""

from typing import TYPE_CHECKING

from mqplane.commands.arguments import pairs
from mqplane.commands.output import Format, show_result

if TYPE_CHECKING:
    from mypy_boto3_mq import MQClient


def change_tags(
    mq: "MQClient", arn: str, tags: list[str] | None, remove: list[str] | None, output: Format
) -> None:
    if wanted := pairs(tags, "KEY=VALUE"):
        mq.create_tags(ResourceArn=arn, Tags=wanted)
    if remove:
        mq.delete_tags(ResourceArn=arn, TagKeys=remove)
    held = mq.list_tags(ResourceArn=arn)["Tags"]
    show_result(held, output, "\n".join(f"{k}={v}" for k, v in held.items()) or "No tags.")
