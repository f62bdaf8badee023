// Turns pasted and dropped files into images that a model accepts.
import type { Image } from '../../../core/session/types';
import { composerActions } from '../../store/composerSlice';
import type { Thunk } from '../../store/store';

const MEDIA_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const LARGEST_MEGABYTES = 5;
const LONGEST_SIDE = 2000;

export function attachImages(files: File[]): Thunk {
  return async (dispatch, getState) => {
    if (files.length === 0) return;
    // Reading takes a moment, in which the user may turn to another conversation.
    const { sessionId } = getState().host;
    const refusals: string[] = [];
    for (const file of files) {
      try {
        dispatch(composerActions.composed({ sessionId, images: [await readImage(file)] }));
      } catch (error) {
        refusals.push(`${file.name} was not added. ${error instanceof Error ? error.message : error}`);
      }
    }
    dispatch(composerActions.imagesRefused(refusals));
  };
}

async function readImage(file: File): Promise<Image> {
  if (!MEDIA_TYPES.includes(file.type)) throw new Error('Only PNG, JPEG, GIF and WebP images can be attached.');
  const image = await scaleDown(file);
  if (image.size > LARGEST_MEGABYTES * 2 ** 20) throw new Error(`It is larger than ${LARGEST_MEGABYTES} MB.`);
  return { mediaType: image.type, data: await toBase64(image) };
}

async function scaleDown(file: File): Promise<Blob> {
  const bitmap = await createImageBitmap(file).catch((cause) => {
    throw new Error('It is damaged, or not an image.', { cause });
  });
  try {
    const scale = LONGEST_SIDE / Math.max(bitmap.width, bitmap.height);
    if (scale >= 1) return file;
    const scaled = (side: number): number => Math.max(1, Math.round(side * scale));
    const canvas = new OffscreenCanvas(scaled(bitmap.width), scaled(bitmap.height));
    const context = canvas.getContext('2d');
    if (!context) throw new Error('It could not be scaled down.');
    context.imageSmoothingQuality = 'high';
    context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
    // A canvas cannot write a GIF, and gives a PNG instead.
    return await canvas.convertToBlob({ type: file.type });
  } finally {
    bitmap.close();
  }
}

function toBase64(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,/, ''));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
