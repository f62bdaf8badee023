// Images take few tokens and many bytes, so they have limits of their own, whatever the window.
import type { ModelRequest } from '../../models/types';
import { firstUnseen } from '../../session/selectors';
import type { Session, Trim } from '../../session/types';

/** With more, Bedrock refuses the request, and Anthropic takes only small ones. */
const MAX_IMAGES = 20;
/** Gemini takes 20 MB in a request, and Anthropic 32 MB. */
const MAX_BYTES = 16_000_000;

export const OLDER_IMAGES_LEFT_OUT = 'Older images are left out, so that the server takes the request.';
export const IMAGES_REFUSED = 'The server refused the request with its images, so they are left out.';

/** The size of each, as it is sent. */
function imageSizes({ messages }: ModelRequest): number[] {
  return messages
    .flatMap((message) => (message.role === 'user' && message.images) || [])
    .map(({ data }) => data.length);
}

const total = (sizes: number[]): number => sizes.reduce((sum, size) => sum + size, 0);

export function imageBytes(request: ModelRequest): number {
  return total(imageSizes(request));
}

export function hasTooManyImages(request: ModelRequest): boolean {
  const sizes = imageSizes(request);
  return sizes.length > MAX_IMAGES || total(sizes) > MAX_BYTES;
}

/** First without the images that the model has seen, and then without any. */
export function trimsWithFewerImages({ history, trim }: Session): [Trim, Trim] {
  const upTo = (end: number): Trim => ({ ...trim, images: Math.max(end, trim.images ?? 0), signed: history.length });
  return [upTo(firstUnseen(history)), upTo(history.length)];
}
