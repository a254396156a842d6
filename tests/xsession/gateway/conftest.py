import pytest
from openai import OpenAI


@pytest.fixture
def plain(api):
    with OpenAI(base_url=f"{api.url}/v1", api_key=api.token, max_retries=0, timeout=60) as client:
        yield client


@pytest.fixture
def stored(plain):
    return plain.with_options(default_headers={"X-Session-Id": "job-1"})
