"""The REST views, their serializers, and the websocket."""
