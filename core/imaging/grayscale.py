"""Conversion of text images to grayscale, preserving the contrast of any colors and transparency."""

from PIL import Image, ImageStat

MOSTLY_OPAQUE_ALPHA = 180
ISOLUMINANT_RATIO = 0.1  # the ratio of the luminance's standard deviation to that of the highest-variance channel
SAMPLE_SIDE = 128


def flatten_alpha(image: Image.Image) -> Image.Image:
    """Return mode L or RGB. Transparent pixels get the gray level that contrasts best with the opaque ones."""
    if image.mode != "RGBA":
        return image
    alpha = image.getchannel("A")
    opaque_statistics = ImageStat.Stat(image.convert("L"), alpha)
    if ImageStat.Stat(alpha).mean[0] > MOSTLY_OPAQUE_ALPHA:
        # A mostly opaque image, such as a window with rounded corners, contains its own background.
        background_level = opaque_statistics.median[0]
    else:
        background_level = 0 if opaque_statistics.mean[0] > 128 else 255
    return composite_on_color(image, (background_level,) * 3)


def composite_on_color(image: Image.Image, color: str | tuple[int, ...]) -> Image.Image:
    """Composite an RGBA image over `color`. Other modes are returned unchanged."""
    if image.mode != "RGBA":
        return image
    background = Image.new("RGB", image.size, color)
    background.paste(image, mask=image)
    return background


def select_contrast_channel(image: Image.Image) -> Image.Image:
    """Return the highest-variance channel of an RGB image if its colors are isoluminant, or else the image."""
    sample = image.resize((min(image.width, SAMPLE_SIDE), min(image.height, SAMPLE_SIDE)), Image.Resampling.NEAREST)
    deviations = ImageStat.Stat(sample).stddev
    if ImageStat.Stat(sample.convert("L")).stddev[0] < ISOLUMINANT_RATIO * max(deviations):
        return image.getchannel(deviations.index(max(deviations)))
    return image
