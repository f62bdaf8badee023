/** As base64 this is 5 MB, which every provider takes. */
export const MAX_IMAGE_BYTES = 3_750_000;

const SIGNATURES = {
  'image/png': /^.PNG/s,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8/,
  'image/webp': /^RIFF.{4}WEBP/s,
};

/** By the first bytes, since a provider refuses the whole request for one image that is not what it is said to be. */
export function imageTypeOf(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, 12);
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
}
