// Built as a file of its own, because code that is run from V8's cache cannot import an ES module.
import { errorCode } from '../../base/errors';

/** Resolved at run time: the package holds a binary, so it is neither bundled nor part of the extension. */
export async function fromPackage(): Promise<string | undefined> {
  try {
    return (await import('@vscode/ripgrep')).rgPath;
  } catch (error) {
    // The package throws an error without a code when it has no binary for this platform.
    if ((errorCode(error) ?? 'ERR_MODULE_NOT_FOUND') === 'ERR_MODULE_NOT_FOUND') return undefined;
    throw error;
  }
}
