/** Single pictures of the screen, with the cursor drawn in: screenshots for agents, and stills for the console. */
import type { PngOptions, Sharp } from 'sharp';
import type { Frame, Patch, Screen } from '../../drivers/screen.ts';
import { Failure } from '../../protocol/failure.ts';
import { defaultScale, type Rectangle, type Size } from '../../protocol/geometry.ts';
import { MAX_SCREENSHOT_BYTES, MAX_SCREENSHOT_EDGE, STILL_SIZE } from '../../protocol/limits.ts';
import { drawCursor } from './draw-cursor.ts';

export interface ScreenshotOptions {
  /** In the screen's own pixels; what lies off the screen is left out. */
  area?: Rectangle;
  scale?: number;
}

export interface Screenshot extends Size {
  base64: string;
  /** Pixels of the image for each pixel of the screen. */
  scale: number;
}

/**
 * Tried in turn until one is small enough. Colours give way and the size never does, since it defines agents'
 * coordinates. At half a byte a pixel, the last fits even noise at the largest size.
 */
const PNG_ATTEMPTS: PngOptions[] = [
  { compressionLevel: 2 },
  { compressionLevel: 2, adaptiveFiltering: true },
  { compressionLevel: 2, palette: true, colours: 256, effort: 1, dither: 0 },
  { compressionLevel: 2, palette: true, colours: 16, effort: 1, dither: 0 },
];

export async function takeScreenshot(screen: Screen, options: ScreenshotOptions = {}): Promise<Screenshot> {
  const patch = await captureWithCursor(screen, options.area && wholePixels(options.area));
  const largest = MAX_SCREENSHOT_EDGE / Math.max(patch.width, patch.height);
  const scale = Math.min(options.scale ?? defaultScale(patch), largest);
  const width = Math.max(1, Math.round(patch.width * scale));
  const height = Math.max(1, Math.round(patch.height * scale));

  const open = await imageOf(patch);
  for (const attempt of PNG_ATTEMPTS) {
    const png = await open().resize(width, height, { fit: 'fill' }).png(attempt).toBuffer();
    if (png.length <= MAX_SCREENSHOT_BYTES) {
      return { base64: png.toString('base64'), width, height, scale };
    }
  }
  throw new Failure('too_large', 'The screenshot is too large to send. Ask for a smaller region or scale.');
}

/** A small JPEG of the whole screen, in base64. */
export async function takeStill(screen: Screen): Promise<string> {
  const open = await imageOf(await captureWithCursor(screen, undefined));
  const jpeg = await open()
    .resize({ ...STILL_SIZE, fit: 'inside', withoutEnlargement: true })
    .jpeg()
    .toBuffer();
  return jpeg.toString('base64');
}

async function captureWithCursor(screen: Screen, area: Rectangle | undefined): Promise<Patch> {
  const [patch, cursor] = await Promise.all([screen.capture(area), screen.cursor()]);
  if (patch.pixels.length === 0) {
    throw new Failure('invalid_input', 'That area has no part on the screen. Choose one that has.');
  }

  drawCursor(patch, cursor);
  return patch;
}

function wholePixels({ x, y, width, height }: Rectangle): Rectangle {
  const left = Math.round(x);
  const top = Math.round(y);
  return { x: left, y: top, width: Math.round(x + width) - left, height: Math.round(y + height) - top };
}

/** Uses up the frame's pixels. sharp is loaded here, so that a worker which takes no picture never pays for it. */
async function imageOf({ width, height, pixels }: Frame): Promise<() => Sharp> {
  const { default: sharp } = await import('sharp');
  // No picture is used twice, so a cache would only hold memory.
  sharp.cache(false);

  const words = new Uint32Array(pixels.buffer, pixels.byteOffset, width * height);
  for (let index = 0, offset = 0; index < words.length; index++, offset += 3) {
    const word = words[index] ?? 0;
    pixels[offset] = word >> 16;
    pixels[offset + 1] = word >> 8;
    pixels[offset + 2] = word;
  }

  const rgb = pixels.subarray(0, words.length * 3);
  return () => sharp(rgb, { raw: { width, height, channels: 3 } });
}
