"""What reading a large JSON body leaves behind."""

import gc
import weakref

import pytest
from flask import Flask
from marshmallow import ValidationError

from nextbag_service.body import BLOCK_BYTES, in_turn
from nextbag_service.context import Service
from nextbag_service.errors import Faults, bad_field


class Document(dict):
    """A plain dict takes no weak reference."""


@pytest.fixture
def idle_collector():
    gc.disable()
    yield
    gc.enable()


def test_a_refused_document_is_gone_before_the_next_turn(idle_collector):
    documents = []

    def refuse():
        document = Document()
        document["itself"] = document
        documents.append(weakref.ref(document))
        try:
            raise ValidationError("Unknown field.", data=document)
        except ValidationError:
            raise bad_field("bags", "Unknown field.") from None

    app = Flask(__name__)
    app.extensions["nextbag"] = Service(store=None, admin_digest="")
    with app.app_context(), pytest.raises(Faults) as refusal:
        in_turn(BLOCK_BYTES + 1, refuse)

    assert refusal.value.faults == [{"field": "bags", "message": "Unknown field."}]
    assert [document() for document in documents] == [None]
