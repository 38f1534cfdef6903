"""What the launcher is told of a store in PostgreSQL. DatabaseStore.java is the other side."""

from urllib.parse import quote

from contracts.specs import Workload


def database_values(workload: Workload) -> dict[str, str]:
    database = workload.pairing.database if workload.pairing else None
    if database is None:
        return {}
    values = {
        "url": f"jdbc:postgresql://{','.join(database.hosts)}/{quote(database.database, safe='')}",
        "schema": database.schema_name,
        "role": database.role,
        "password": database.password,
        "sslMode": database.ssl_mode,
        "authorities": database.ca_pem or "",
        "storeId": workload.store_id,
        "expectsStore": str(workload.expects_store),
    }
    return {f"database.{name}": value for name, value in values.items()}
