"""Image loading: formats, bit depths, orientation, resolution, color profiles, pages and animations."""

import io
import struct
import sys
import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin, TiffImagePlugin

from glyphtron.core.errors import InputError
from glyphtron.core.imaging.color import to_linear
from glyphtron.core.imaging.loading import STDIN, count_pages, load_image, open_image
from support import PHOTO, ROOT

COLOR = Image.open(PHOTO).convert("RGB").resize((64, 48))
GRAY = np.asarray(COLOR.convert("L"))
ROTATED = COLOR.transpose(Image.Transpose.ROTATE_90)  # stored pixels for orientation 6
XMP = b'<x:xmpmeta><rdf:Description tiff:Orientation="6"/></x:xmpmeta>'
ASCII_TYPE, BYTE_TYPE, SHORT_TYPE, LONG_TYPE = 2, 1, 3, 4


def compute_mean_error(image, expected):
    return np.abs(np.asarray(image, float) - np.asarray(expected)).mean()


def assert_loads_as(path, expected, tolerance=4):
    with open_image(Path(path)) as file:
        assert file.size == np.shape(expected)[1::-1]
        image = file.load_page()
    assert compute_mean_error(image, expected) < tolerance
    assert load_image(image).tobytes() == image.tobytes()


def encode_image(image, image_format, **options):
    image.save(buffer := io.BytesIO(), image_format, **options)
    return buffer.getvalue()


def encode_chunk(chunk_type, content):
    return struct.pack(">I", len(content)) + chunk_type + content + struct.pack(">I", zlib.crc32(chunk_type + content))


def encode_exif(*entries):
    """Encode an EXIF block. Each entry is (tag, type, count, up to 4 value bytes)."""
    return (
        b"Exif\0\0II*\0"
        + struct.pack("<IH", 8, len(entries))
        + b"".join(struct.pack("<HHI4s", *entry) for entry in entries)
        + bytes(4)
    )


def save_raw_tiff(path, blocks, tags, byte_order=b"II"):
    directory = TiffImagePlugin.ImageFileDirectory_v2(prefix=byte_order)
    offsets = tuple(np.cumsum([8, *map(len, blocks)]).tolist())
    is_tiled = TiffImagePlugin.TILEWIDTH in tags
    directory.update({256: 64, 257: 48, 262: 1, 324: offsets[:-1], 325: tuple(map(len, blocks)), **tags})
    content = directory.tobytes(offsets[-1])
    endian = "<" if byte_order == b"II" else ">"
    if not is_tiled:  # `tobytes` would shift strip offsets, so they are written as tile offsets and renamed
        for tile_tag, strip_tag in ((324, 273), (325, 279)):
            old, new = (struct.pack(endian + "HH", tag, LONG_TYPE) for tag in (tile_tag, strip_tag))
            content = content.replace(old, new)
    Path(path).write_bytes(byte_order + struct.pack(endian + "HI", 42, offsets[-1]) + b"".join(blocks) + content)


def pack_samples(samples, bit_depth):
    bits = (samples[..., None] >> np.arange(bit_depth)[::-1]) & 1
    return np.packbits(bits.reshape(len(samples), -1).astype(np.uint8), axis=1).tobytes()


def create_srgb_profile():
    return bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())


def create_linear_profile(color_space):
    """Return the sRGB profile with gamma 1 and an unchanged name."""
    profile = create_srgb_profile()
    (offset,) = struct.unpack_from(">I", profile, profile.index(b"rTRC") + 4)
    profile[offset : offset + 12] = b"curv" + bytes(8)
    profile[16:20] = color_space
    return bytes(profile.replace(b"rTRC", b"kTRC") if color_space == b"GRAY" else profile)


@pytest.mark.parametrize(
    ("name", "image", "options"),
    [
        ("progressive.jpg", COLOR, {"progressive": True, "quality": 95}),
        ("cmyk.jpg", COLOR.convert("CMYK"), {"quality": 95}),
        ("a.webp", COLOR, {"lossless": True}),
        ("a.avif", COLOR, {"quality": 95}),
        ("a.gif", COLOR, {}),
        ("a.ppm", COLOR, {}),
        ("a.pcx", COLOR, {}),
        ("a.ico", COLOR, {"sizes": [(64, 48)]}),
        ("big.tif", COLOR, {"big_tiff": True}),
        ("opaque.png", COLOR.convert("RGBA"), {}),
        ("кот [1] b.JPG", COLOR, {"format": "PNG"}),
    ],
)
def test_color_formats_are_decoded(name, image, options):
    image.save(name, **options)
    assert_loads_as(name, COLOR)


@pytest.mark.parametrize(
    ("name", "samples"),
    [
        ("16.png", GRAY.astype(np.uint16) * 257),
        ("16.tif", GRAY.astype(np.uint16) * 257),
        ("14.tif", GRAY.astype(np.uint16) * 64),
        ("12.tif", GRAY.astype(np.uint16) * 16),
        ("10.tif", GRAY.astype(np.uint16) * 4),
        ("16.pgm", GRAY.astype(np.uint16) * 257),
        ("unit.tif", GRAY / np.float32(255)),
        ("bytes.tif", GRAY.astype(np.float32)),
    ],
)
def test_high_depth_gray_is_scaled_to_8_bits(name, samples):
    Image.fromarray(samples).save(name)
    assert_loads_as(name, GRAY, 1)


def test_dark_16_bit_image_is_not_brightened():
    Image.fromarray((GRAY // 8).astype(np.uint16) * 257).save("a.tif")
    assert_loads_as("a.tif", GRAY // 8, 0.1)


def test_declared_maximum_sample_value_is_the_white_level():
    Image.fromarray(GRAY.astype(np.uint16) * 8).save("a.tif", tiffinfo={281: 2047})
    assert_loads_as("a.tif", GRAY, 1)


@pytest.mark.parametrize("bit_depth", [6, 10, 12, 14, 16, 24, 32])
@pytest.mark.parametrize("is_inverted", [False, True])
@pytest.mark.parametrize("layout", ["strips", "deflate", "tiles"])
def test_packed_tiff_samples_are_decoded(bit_depth, is_inverted, layout):
    samples = np.rint((255 - GRAY if is_inverted else GRAY) / 255 * (2**bit_depth - 1)).astype(np.int64)
    tags = {258: bit_depth, 262: 0 if is_inverted else 1}
    if layout == "tiles":
        padded = np.pad(samples, ((0, 16), (0, 0)))
        blocks = [pack_samples(padded[y : y + 32, x : x + 32], bit_depth) for y in (0, 32) for x in (0, 32)]
        tags |= {322: 32, 323: 32}
    else:
        blocks = [pack_samples(samples[y : y + 20], bit_depth) for y in (0, 20, 40)]
        tags |= {278: 20}
    if layout == "deflate":
        blocks, tags = list(map(zlib.compress, blocks)), tags | {259: 8}
    save_raw_tiff("a.tif", blocks, tags, b"MM")
    assert_loads_as("a.tif", GRAY, 1.5)


@pytest.mark.parametrize(("dtype", "white_level"), [("<f2", 1), ("<f8", 1), ("<i2", 2**15 - 1), ("<u4", 2**32 - 1)])
def test_tiff_sample_types_are_decoded(dtype, white_level):
    samples = (GRAY / 255 * white_level).astype(dtype)
    save_raw_tiff("a.tif", [samples.tobytes()], {258: 8 * samples.itemsize, 339: "uif".index(dtype[1]) + 1})
    assert_loads_as("a.tif", GRAY, 1)


def test_16_bit_gray_with_alpha_and_predictor_is_decoded():
    samples = np.dstack([GRAY, 255 - GRAY]).astype("<u2") * 257
    differences = np.diff(samples, axis=1, prepend=np.uint16(0))
    save_raw_tiff("a.tif", [zlib.compress(differences.tobytes())], {258: (16, 16), 259: 8, 277: 2, 317: 2, 338: 2})
    assert_loads_as("a.tif", np.dstack([GRAY, GRAY, GRAY, 255 - GRAY]), 0.1)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "avif"])
@pytest.mark.parametrize(
    ("orientation", "transposition"), [(2, "FLIP_LEFT_RIGHT"), (3, "ROTATE_180"), (6, "ROTATE_90"), (7, "TRANSVERSE")]
)
def test_exif_orientation_is_applied(suffix, orientation, transposition):
    exif = Image.Exif()
    exif[0x112] = orientation
    options = {} if suffix in ("png", "tif") else {"quality": 95}
    COLOR.transpose(Image.Transpose[transposition]).save(f"a.{suffix}", exif=exif, **options)
    assert_loads_as(f"a.{suffix}", COLOR)
    assert compute_mean_error(load_image(Image.open(f"a.{suffix}")), COLOR) < 4


@pytest.mark.parametrize("suffix", ["jpg", "webp", "tif"])
@pytest.mark.parametrize("xmp", [XMP, XMP.replace(b'"', b"'"), b"<tiff:Orientation>6</tiff:Orientation>"])
def test_xmp_orientation_is_applied(suffix, xmp):
    ROTATED.save(f"a.{suffix}", **({"tiffinfo": {700: xmp}} if suffix == "tif" else {"xmp": xmp, "quality": 95}))
    assert_loads_as(f"a.{suffix}", COLOR)


@pytest.mark.parametrize("is_animated", [False, True])
@pytest.mark.parametrize("offset", [33, -12], ids=["before pixels", "after pixels"])
@pytest.mark.parametrize("source", ["exif", "large xmp"])
def test_png_orientation_is_applied_from_any_position(source, offset, is_animated):
    content = encode_image(ROTATED, "PNG", append_images=[ROTATED.rotate(180)] if is_animated else [])
    if source == "exif":
        chunk = encode_chunk(b"eXIf", encode_exif((0x112, SHORT_TYPE, 1, b"\6"))[6:])
    else:
        chunk = encode_chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(b" " * 2**21 + XMP))
    Path("a.png").write_bytes(content[:offset] + chunk + content[offset:])
    assert_loads_as("a.png", COLOR)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
@pytest.mark.parametrize("orientation", [(SHORT_TYPE, 1, b"\6"), (ASCII_TYPE, 2, b"6"), (BYTE_TYPE, 1, b"\6")])
def test_exif_tags_of_the_wrong_type_are_tolerated(suffix, orientation):
    exif = encode_exif((0x10F, SHORT_TYPE, 1, b"\1"), (0x112, *orientation), (0x11A, ASCII_TYPE, 3, b"72"))
    ROTATED.save(f"a.{suffix}", exif=exif, quality=95)
    assert_loads_as(f"a.{suffix}", COLOR)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_unparsable_exif_is_ignored(suffix):
    COLOR.save(f"a.{suffix}", exif=b"Exif\0\0not a TIFF header", quality=95)
    assert_loads_as(f"a.{suffix}", COLOR)


def test_avif_exif_tag_of_the_wrong_type_is_tolerated():
    exif = Image.Exif()
    exif.update({0x112: 6, 0x131: "abc"})
    content = encode_image(ROTATED, "AVIF", exif=exif, quality=95)
    assert content.count(b"\x01\x31\0\2") == 1
    Path("a.avif").write_bytes(content.replace(b"\x01\x31\0\2", b"\x01\x1a\0\2"))  # XResolution as ASCII
    assert_loads_as("a.avif", COLOR)


def test_tiff_tags_of_the_wrong_type_are_tolerated():
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    for tag, value in {282: "100", 283: "100", 700: XMP.decode()}.items():
        tags.tagtype[tag] = ASCII_TYPE
        tags[tag] = value
    tags[296] = 3
    ROTATED.save("a.tif", tiffinfo=tags)
    assert_loads_as("a.tif", COLOR)
    assert load_image("a.tif").info["dpi"] == (254, 254)


@pytest.mark.parametrize("path", sorted((ROOT / "tests/fixtures/images").iterdir()), ids=lambda path: path.name)
def test_file_and_standard_input_give_the_same_upright_image(path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(path.read_bytes())))
    assert_loads_as(path, load_image(STDIN), 0.01)


@pytest.mark.parametrize("suffix", ["tif", "png", "jpg", "bmp"])
def test_non_square_pixels_are_resampled(suffix):
    COLOR.resize((64, 24)).save(f"a.{suffix}", dpi=(200, 100), **({"quality": 95} if suffix == "jpg" else {}))
    assert_loads_as(f"a.{suffix}", COLOR, 6)
    assert load_image(f"a.{suffix}").info["dpi"] == pytest.approx((200, 200), abs=0.1)


@pytest.mark.parametrize("suffix", ["tif", "jpg", "webp"])
def test_resolution_refers_to_the_stored_axes(suffix):
    exif = Image.Exif()
    exif.update({0x112: 6, 0x11A: 100, 0x11B: 200})
    ROTATED.resize((24, 64)).save(f"a.{suffix}", exif=exif, **({} if suffix == "tif" else {"quality": 95}))
    assert_loads_as(f"a.{suffix}", COLOR, 6)


def test_pixel_aspect_without_a_unit_is_applied():
    narrow = COLOR.resize((32, 48))
    png, gif, jpeg = (encode_image(narrow, image_format) for image_format in ("PNG", "GIF", "JPEG"))
    Path("a.png").write_bytes(png[:33] + encode_chunk(b"pHYs", struct.pack(">IIB", 1, 2, 0)) + png[33:])
    Path("a.gif").write_bytes(gif[:12] + bytes([2 * 64 - 15]) + gif[13:])
    Path("a.jpg").write_bytes(jpeg[:14] + struct.pack(">HH", 1, 2) + jpeg[18:])
    for name in ("a.png", "a.gif", "a.jpg"):
        assert_loads_as(name, COLOR, 8)
        assert "dpi" not in load_image(name).info


@pytest.mark.parametrize("dpi", [(300, 299), (72, 1), (0, 96)])
def test_negligible_or_invalid_pixel_aspect_is_ignored(dpi):
    COLOR.save("a.png", dpi=dpi)
    assert_loads_as("a.png", COLOR, 0.01)


def test_embedded_profile_is_applied():
    profile = create_srgb_profile()
    red, blue = profile.index(b"rXYZ"), profile.index(b"bXYZ")
    profile[red], profile[blue] = profile[blue], profile[red]  # still named sRGB, with two primaries swapped
    Image.new("RGB", (4, 4), "red").save("a.png", icc_profile=bytes(profile))
    assert load_image("a.png").getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=3)


@pytest.mark.parametrize("mode", ["RGB", "L", "LA", "I;16"])
def test_linear_profile_is_applied(mode):
    dtype = np.uint16 if mode == "I;16" else np.uint8
    image = Image.fromarray(np.rint(to_linear(GRAY) * np.iinfo(dtype).max).astype(dtype)).convert(mode)
    image.save("a.png", icc_profile=create_linear_profile(b"RGB " if mode == "RGB" else b"GRAY"))
    assert compute_mean_error(load_image("a.png").convert("L"), GRAY) < 1


def test_linear_png_gamma_is_applied():
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", 100_000))
    Image.fromarray(np.rint(to_linear(np.asarray(COLOR)) * 255).astype(np.uint8)).save("a.png", pnginfo=chunks)
    assert_loads_as("a.png", COLOR, 1)


@pytest.mark.parametrize("profile", [bytes(create_srgb_profile()), bytes(16) + b"RGB corrupt"], ids=["sRGB", "corrupt"])
def test_srgb_or_corrupt_profile_changes_no_pixel(profile):
    COLOR.save("a.png", icc_profile=profile)
    assert load_image("a.png").tobytes() == COLOR.tobytes()


def test_transparency_is_preserved():
    image = Image.new("P", (2, 1))
    image.putpalette([255, 0, 0, 0, 0, 255])
    image.putpixel((1, 0), 1)
    image.save("a.gif", transparency=0)
    assert np.asarray(load_image("a.gif"))[0, :, 3].tolist() == [0, 255]


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "packbits", "tiff_adobe_deflate"])
def test_pages_outlive_later_seeks_and_the_file(compression):
    pages = [Image.new("L", (8, 8), level) for level in (10, 20, 30)]
    pages[0].save("a.tif", append_images=pages[1:], compression=compression)
    with open_image(Path("a.tif")) as file:
        loaded = [file.load_page(page_index) for page_index in (2, 0, 1)]
        assert file.page_count == 3
    Path("a.tif").write_bytes(bytes(1000))
    assert [page.copy().getpixel((0, 0)) for page in loaded] == [30, 10, 20]


@pytest.mark.parametrize("subfile_types", [(1, 0, 2), (2, 1, 2, 4), (0, 0, 1)])
def test_tiff_thumbnails_and_masks_are_not_pages(subfile_types):
    with TiffImagePlugin.AppendingTiffWriter(buffer := io.BytesIO()) as writer:
        for subfile_type in subfile_types:
            (COLOR if subfile_type in (0, 2) else COLOR.reduce(8)).save(writer, "TIFF", tiffinfo={254: subfile_type})
            writer.newFrame()
    Path("a.tif").write_bytes(buffer.getvalue())
    assert count_pages(Path("a.tif")) == 2
    with open_image(Path("a.tif")) as file:
        assert file.size == file.load_page(0).size == file.load_page(1).size == COLOR.size


@pytest.mark.parametrize("blend", [0, 1])
def test_apng_default_image_is_not_a_frame(blend):
    frames = [Image.new("RGBA", (2, 1)) for _ in range(2)]
    for frame, color in zip(frames, ((0, 255, 0, 255), (0, 0, 255, 255)), strict=True):
        frame.putpixel((0, 0), color)
    Image.new("RGBA", (2, 1), "red").save("a.png", append_images=frames, default_image=True, blend=blend)
    with open_image(Path("a.png")) as file:
        assert [frame.image.tobytes() for frame in file.iter_frames()] == [frame.tobytes() for frame in frames]
        assert file.load_page().tobytes() == frames[0].tobytes()


@pytest.mark.parametrize(("suffix", "loop", "expected"), [("gif", 0, 0), ("gif", 2, 3), ("webp", 2, 2), ("png", 2, 2)])
def test_play_count_follows_the_format(suffix, loop, expected):
    COLOR.save(f"a.{suffix}", append_images=[COLOR.rotate(180)], loop=loop)
    with open_image(Path(f"a.{suffix}")) as file:
        assert (file.is_animated, file.play_count) == (True, expected)


@pytest.mark.parametrize("play_count", [0, 1, 3])
def test_avif_play_count_is_read_from_the_edit_list(play_count):
    content = bytearray(encode_image(COLOR, "AVIF", append_images=[COLOR.rotate(180)], duration=50))
    if play_count:  # Pillow writes an infinite loop
        (loop_duration,) = struct.unpack_from(">Q", content, content.index(b"elst") + 12)
        struct.pack_into(">Q", content, content.index(b"tkhd") + 32, play_count * loop_duration)
    Path("a.avif").write_bytes(content)
    with open_image(Path("a.avif")) as file:
        assert file.play_count == play_count


def encode_png_with_size(size):
    content = encode_image(COLOR, "PNG")
    return content[:8] + encode_chunk(b"IHDR", struct.pack(">II", *size) + content[24:29]) + content[33:]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"hello", "not an image"),
        (encode_image(COLOR, "PNG")[:900], "truncated"),
        (encode_image(COLOR, "TIFF")[:900], "truncated"),
        (b"II*\0junk", "corrupt"),
        (encode_png_with_size((13000, 13000)), "limit"),
        (encode_png_with_size((90000, 90000)), "limit"),
        (b"%PDF-1.7", "PDF.*pdftoppm"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC.*heif-convert"),
        (b'<?xml version="1.0"?>\n<svg>', "SVG.*rsvg-convert"),
        (None, "no such file"),
    ],
    ids=range(11),
)
def test_invalid_file_error_names_the_path_and_cause(content, cause):
    if content is not None:
        Path("a.png").write_bytes(content)
    with pytest.raises(InputError, match=f"^a.png: .*{cause}"):
        load_image("a.png")
