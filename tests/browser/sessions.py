"""Small sessions for the page's tests."""

from tests.pools import witness_pool


def session_with(client, bags, **settings):
    session = client.create_session(model="nsk", **settings)
    session.add_bags(witness_pool(bags)[0])
    return session
