import { type Image, saveBeforeImages } from '../../workspace/files/beforeImages';
import type { Scope } from '../turn';
import { warn } from '../turn';

/** Stores the versions that Undo will need. A data folder that cannot take them does not hold up the work. */
export async function keepImages({ host, store }: Scope, images: Image[]): Promise<void> {
  try {
    await saveBeforeImages(host.home, images);
  } catch (error) {
    const what = 'Undo may only work until Holdfast is closed, because the data folder cannot be written';
    warn({ store }, what, error);
  }
}
