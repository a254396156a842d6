"""A person who writes messages and searches them, in process."""

from django.db import transaction
from django.utils import timezone

from chat.conversations import ledger
from chat.models import Backlog
from chat.models.locks import lock_conversation
from chat.search.catching_up import catch_up
from profiles.tenants.scoping import all_tenants


def settle():
    """Does the indexing that follows a commit, which never comes in a test that is one transaction."""
    with all_tenants():
        Backlog.objects.update(due_at=timezone.now())
    while catch_up():
        pass


class Searcher:
    def __init__(self, person):
        self.person, self.api = person, person.api

    def write(self, *texts, title="", conversation=None):
        """Returns the conversation's id."""
        conversation = conversation or self.person.create("conversations/", title=title)["id"]
        with self.person.scope(), transaction.atomic():
            row = lock_conversation(conversation)
            for text in texts:
                ledger.append(row, ledger.new_message(row, role="user", content=text))
        return conversation

    def get(self, route, **parameters):
        settle()
        response = self.api.get(f"/api/v1/{route}", parameters)
        assert response.status_code == 200, response.content
        return response.json()["results"]

    def hits(self, query, **parameters):
        return self.get("search/", q=query, **parameters)

    def conversations(self, query):
        return [row["id"] for row in self.get("conversations/", q=query)]

    def marked(self, query):
        return [hit["snippet"][start:end] for hit in self.hits(query) for start, end in hit["matches"]]
