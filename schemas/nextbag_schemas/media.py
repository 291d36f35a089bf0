"""Media going in, and the views of it that come out."""

import base64
from typing import Any, ClassVar

from marshmallow import ValidationError, fields, validates_schema
from marshmallow.validate import OneOf, Range, Regexp

from nextbag_schemas import limits
from nextbag_schemas.bags import BagArgs
from nextbag_schemas.base import Schema, ShortList, about, count_field


def _digest_field(**options: Any) -> fields.String:
    rule = Regexp(r"^[0-9a-f]{64}$(?!\n)", error="Must be a SHA-256, as 64 lower-case hex digits.")
    return fields.String(validate=rule, **options)


class Base64(fields.Field[bytes]):
    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> bytes:
        try:
            content = base64.b64decode(value, validate=True)
        except (TypeError, ValueError) as error:
            raise ValidationError("Not valid base64.") from error
        if len(content) > limits.MEDIA_BYTES:
            raise ValidationError(f"Larger than {limits.MEDIA_BYTES:,} bytes. Send it with PUT, or in parts.")
        return content


class MediaFile(BagArgs):
    content_type = fields.String(required=True, validate=OneOf(limits.MEDIA_TYPES))
    data = Base64(metadata={"type": "string", "format": "byte", **about("A small file itself.")})
    parts = ShortList(
        _digest_field(),
        1,
        limits.MEDIA_FILE_BYTES // limits.MEDIA_BYTES,
        metadata=about("In the place of `data`: the parts that were sent, in order."),
    )
    start = count_field(
        0, limits.MEDIA_BYTES, metadata=about("Where the file starts, if it shares one part.")
    )
    size = count_field(0, limits.MEDIA_FILE_BYTES, metadata=about("The file's bytes; goes with `parts`."))

    @validates_schema
    def _has_one_form(self, file: dict[str, Any], **kwargs: Any) -> None:
        if file.keys() - {"bag_id", "content_type"} not in (
            {"data"},
            {"parts", "size"},
            {"parts", "size", "start"},
        ):
            raise ValidationError("Give either `data`, or `parts` and `size`.")


class NewMedia(Schema):
    media = ShortList(fields.Nested(MediaFile), 1, limits.MEDIA_PER_CALL, required=True)

    example: ClassVar = {
        "media": [{"bag_id": "img/042.jpg", "content_type": "text/plain", "data": "SGVsbG8="}]
    }


class PartArgs(Schema):
    sha256 = _digest_field(required=True)


class LinkArgs(Schema):
    sig = fields.String(required=True, metadata=about("From the `url` of the media's info."))


class TileArgs(BagArgs):
    level = fields.Integer(required=True, validate=Range(0), metadata=about("0 is the finest."))
    column = fields.Integer(required=True, validate=Range(0))
    row = fields.Integer(required=True, validate=Range(0))


class SpectrogramArgs(BagArgs):
    start = fields.Float(required=True, validate=Range(0), metadata=about("In seconds."))
    end = fields.Float(required=True, validate=Range(0))
    hertz = fields.Float(
        validate=Range(100), metadata=about("The top of the picture; by default, half the sample rate.")
    )


class Level(Schema):
    width = fields.Integer(required=True)
    height = fields.Integer(required=True)
    tile_width = fields.Integer(required=True)
    tile_height = fields.Integer(required=True)


class MediaInfo(Schema):
    content_type = fields.String(required=True)
    size = fields.Integer(required=True, metadata=about("In bytes."))
    url = fields.String(
        required=True, metadata=about("Gives the media without a token, for a week. Relative to the service.")
    )
    levels = fields.Nested(Level, many=True, metadata=about("Of a tiled picture, the finest first."))
    microns_per_pixel = fields.Float(allow_none=True)
    seconds = fields.Float(metadata=about("Of a recording that has a spectrogram."))
    sample_rate = fields.Integer()
    spectrogram_seconds = fields.Float(metadata=about("The most that one spectrogram shows."))

    example: ClassVar = {
        "content_type": "audio/flac",
        "size": 201_326_592,
        "url": "v1/media?sig=...",
        "seconds": 3600.0,
        "sample_rate": 48_000,
        "spectrogram_seconds": 699.0,
    }
