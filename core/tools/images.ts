// Which images may go to a model. A provider refuses the whole request for one that it does not take.
import { imageMeta } from 'image-meta';
import type { Image } from '../session/types';

/** As base64 this is 5 MB, which every provider takes. */
const MAX_BYTES = 3_750_000;
/** Anthropic's limit, which is the lowest. */
const MAX_SIDE = 8_000;

const SIGNATURES = {
  'image/png': /^.PNG/s,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8/,
  'image/webp': /^RIFF.{4}WEBP/s,
};

/** Undefined if the bytes are no image of a kind that models take. Throws, with the cause, for one that is too large. */
export function imageFrom(bytes: Buffer): Image | undefined {
  const start = bytes.toString('latin1', 0, 12);
  const mediaType = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
  if (!mediaType) return undefined;
  if (bytes.length > MAX_BYTES) throw new Error(`the image is larger than the limit of ${MAX_BYTES / 1e6} MB`);
  const { width, height } = sidesOf(bytes);
  if (Math.max(width, height) > MAX_SIDE)
    throw new Error(
      `the image has ${width} by ${height} pixels, and a side may have ${MAX_SIDE}. Crop it or scale it down`,
    );
  return { mediaType, data: bytes.toString('base64') };
}

function sidesOf(bytes: Buffer): { width: number; height: number } {
  try {
    return imageMeta(bytes);
  } catch (cause) {
    throw new Error('the image is damaged', { cause });
  }
}
