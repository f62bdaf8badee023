// Which certificates are trusted, and what to say of one that is not.
import { readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'node:tls';
import { describeError, errorCode } from '../../base/errors';
import { Failure } from '../failure';
import type { Network } from '../types';

const UNTRUSTED = /SELF_SIGNED|^UNABLE_TO_(?:VERIFY|GET_ISSUER)|^CERT_UNTRUSTED$/;
const OUT_OF_DATE = ['CERT_HAS_EXPIRED', 'CERT_NOT_YET_VALID'];

/** `getCACertificates` came with Node 22.15. */
export type Tls = typeof import('node:tls') & { getCACertificates?(store: 'default' | 'system'): string[] };

/** Every authority to trust, or nothing where Node's own list will do. */
export function authorities(tls: Tls, network: Network | undefined): string[] | undefined {
  const system = (network?.systemCertificates && tls.getCACertificates?.('system')) || [];
  const added = [...system, ...extraCertificates()];
  if (added.length === 0) return undefined;
  return [...(tls.getCACertificates?.('default') ?? tls.rootCertificates), ...added];
}

/** Inside a proxy's tunnel, Node would check the certificate of a numeric address against "localhost". */
export function identityCheck(tls: Tls, url: URL): ConnectionOptions['checkServerIdentity'] {
  return (_host, certificate) => tls.checkServerIdentity(url.hostname.replace(/^\[|\]$/g, ''), certificate);
}

/** `peer` names whoever may have shown the certificate. */
export function certificateFailure(peer: string, error: unknown): Failure | undefined {
  const fault = faultOf(errorCode(error) ?? '');
  if (!fault) return undefined;
  return new Failure('unreachable', `The certificate of ${peer} ${fault}`, { said: describeError(error) });
}

function faultOf(code: string): string | undefined {
  if (UNTRUSTED.test(code)) {
    return "is not trusted. If it is your own or your company's, set NODE_EXTRA_CA_CERTS to the PEM file of its authority and restart.";
  }
  if (OUT_OF_DATE.includes(code)) return "is not valid today. Check this computer's clock, or have it renewed.";
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') return 'is for another name. Use that name in the base URL.';
  return undefined;
}

// Node reads this file too, but forgets it once it is given a list, and only warns when it cannot read it.
function extraCertificates(): string[] {
  const path = process.env.NODE_EXTRA_CA_CERTS;
  try {
    return path ? [readFileSync(path, 'utf8')] : [];
  } catch (error) {
    const message = `Cannot read ${path}, which NODE_EXTRA_CA_CERTS names: ${describeError(error)}. Correct the variable.`;
    throw new Failure('setup', message);
  }
}
