// The file that most journeys ask for, and the ways its writing gets cut.
import { contentOf, escaped, once, sampleFile, writer } from '../../support/replies';
import type { Reply, Script } from '../../support/scriptedModel';

export const FILE = sampleFile(30_000);
const CUT_AT = 20_000;
const CUT_ARGS = escaped({ path: 'calc.py', content: FILE }).slice(0, CUT_AT);

/** What has arrived of FILE at the cut. */
export const DRAFT = contentOf(CUT_ARGS);

export const cutWrite = (ending?: Reply): Reply => ({
  calls: [{ name: 'write_file', args: CUT_ARGS }],
  finish: 'length',
  ...ending,
});

/** A model that is cut off once, and finishes calc.py when asked to. */
export const cutOnce = (options?: Omit<Parameters<typeof writer>[2], 'room'>): Script =>
  writer('calc.py', FILE, { room: once(CUT_AT), ...options });
