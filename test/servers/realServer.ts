// Runs a real model server for the tests of one file.
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { attempt } from '../../scripts/lib/programs.mjs';
import { skipForMissing } from '../support/missing';
import { install, type Recipe, type Server, serve } from './serve';

const INSTALL_MS = 900_000;

/** Call it at the top of a test file. `url` is set by the time a test runs. */
export function realServer(recipe: Recipe): { url: string } {
  const address = { url: '' };
  let missing: string | undefined;
  let server: Server | undefined;

  beforeAll(async () => {
    ({ missing } = await attempt(() => install(recipe)));
    if (missing) return;
    server = await serve(recipe);
    address.url = server.url;
  }, INSTALL_MS);

  beforeEach(({ skip }) => {
    if (missing) skipForMissing(skip, missing);
  });

  afterAll(() => server?.stop());

  return address;
}
