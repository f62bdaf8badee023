// What a server sends, as text and images for the model.

import type { Image } from '../../session/types';
import { imageTypeOf, MAX_IMAGE_BYTES } from '../imageType';
import type { ContentBlock } from './sdk';

const MAX_IMAGES = 5;

export function readContent(blocks: ContentBlock[]): { text: string; images?: Image[] } {
  const images: Image[] = [];
  const texts = blocks.map((block) => {
    const image = imageIn(block);
    if (!image || images.length === MAX_IMAGES) return blockText(block);
    images.push(image);
    return `[Image ${images.length}]`;
  });
  return { text: texts.join('\n'), images: images.length > 0 ? images : undefined };
}

function imageIn(block: ContentBlock): Image | undefined {
  if (block.type !== 'image' || Buffer.byteLength(block.data, 'base64') > MAX_IMAGE_BYTES) return undefined;
  const mediaType = imageTypeOf(Buffer.from(block.data.slice(0, 16), 'base64'));
  return mediaType ? { mediaType, data: block.data } : undefined;
}

function blockText(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
    case 'audio':
      return `[Not shown: ${block.type}, ${block.mimeType}]`;
    case 'resource_link':
      return `[Link to ${block.name}: ${block.uri}]`;
    case 'resource':
      return 'text' in block.resource
        ? `[${block.resource.uri}]\n${block.resource.text}`
        : `[Not shown: binary resource ${block.resource.uri}]`;
  }
}
