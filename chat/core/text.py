"""Characters that neither database can store."""

import re

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
