from django.apps import AppConfig


class ArchiveConfig(AppConfig):
    name = "archive"

    def ready(self) -> None:
        # Importing these registers their kinds of job, the Celery task, and the reader of archives.
        from archive import memory  # noqa: F401
        from archive.cases import pruning, scan  # noqa: F401
        from archive.cases.models import Hit
        from archive.holds import copies, deletion_requests, handovers  # noqa: F401
        from archive.imports import importer  # noqa: F401
        from archive.models import Archive, Import, Omission
        from archive.moves import archiving, purging, restoring  # noqa: F401
        from archive.policies import departures  # noqa: F401
        from archive.policies import tasks as scheduled  # noqa: F401
        from archive.retention.models import GatewayRecord, KeptCopy
        from archive.tenancy import caps, deletion  # noqa: F401
        from chat.conversations import inventory

        inventory.register(Archive, owner="owner", fields="file folded_title", dated=False)
        inventory.register(Import, owner="owner", fields="name file problems", dated=False)
        inventory.register(Omission, owner="record__owner", fields="name within", dated=False)
        inventory.register(KeptCopy, owner="owner", fields="values original extracted")
        inventory.register(
            GatewayRecord, owner="owner", fields="original extracted content reasoning tool_calls"
        )
        inventory.NOT_CONTENT["retention.Authorship"] = "the ids of a conversation and of a member"
        inventory.NOT_CONTENT["retention.FormerOwner"] = "the ids of what was handed over, and of a member"
        inventory.NOT_CONTENT["retention.GroupDeparture"] = "the ids of a policy and of a member"
        inventory.register(Hit, owner="owner", fields="name snippet", dated=False)
        inventory.NOT_CONTENT["cases.Case"] = "an admin's terms for a search"
        inventory.NOT_CONTENT["cases.SigningKey"] = "a credential"
        inventory.NOT_CONTENT["archive.ImportLink"] = "a digest of an id, and the id of a message"
        for name in ("Hold", "Policy", "Review", "Safeguard"):
            inventory.NOT_CONTENT[f"retention.{name}"] = "an admin's decision on what is kept"
