// The default model's weights: fetched from Hugging Face, converted here and quantised by llama.cpp.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { downloadFile, HUB_URL, listFiles } from '@huggingface/hub';
import { cacheFolder } from '../../scripts/lib/programs.mjs';
import { install, LLAMA_CPP } from '../servers/serve';
import { graniteAsGguf, SOURCE_FILES } from './granite';

const QUANTISATION = 'Q8_0';

/** The path of a Granite model as GGUF, which is made on first use and kept in the per-user cache. */
export async function weightsOf(repo: string): Promise<string> {
  const folder = join(cacheFolder, 'models', repo);
  const weights = join(folder, `${QUANTISATION}.gguf`);
  if (existsSync(weights)) return weights;
  const quantiser = install({ ...LLAMA_CPP, program: 'llama-quantize' });
  mkdirSync(folder, { recursive: true });
  const scratch = mkdtempSync(join(folder, 'making-'));
  try {
    console.error(`Fetching ${repo} into ${folder}`);
    await download(repo, scratch);
    const [converted, quantised] = [join(scratch, 'converted.gguf'), join(scratch, 'quantised.gguf')];
    await writeFile(converted, graniteAsGguf(scratch));
    await promisify(execFile)(quantiser, [converted, quantised, QUANTISATION]);
    renameSync(quantised, weights);
    return weights;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function download(repo: string, folder: string): Promise<void> {
  for await (const { path, size, oid } of listFiles({ repo })) {
    if (!SOURCE_FILES.includes(path)) continue;
    // The listing has told us this already, and not every mirror of the hub can answer the client's own probe.
    const downloadInfo = { size, etag: oid, url: `${HUB_URL}/${repo}/resolve/main/${path}` };
    const file = await downloadFile({ repo, path, downloadInfo });
    await writeFile(join(folder, path), file.stream());
  }
}
