// How hosts are named, and which of them a rule such as `*.example.com` covers.

const THIS_MACHINE = ['localhost', '127.0.0.1', '[::1]'];
const WEB_PORTS = ['80', '443'];

/** A rule as users type it: a name, `*.name`, either with a port, a whole address, or a port of this machine. */
export function parseHost(rule: string): { name: string; port?: string } | undefined {
  const bare = rule
    .trim()
    .toLowerCase()
    .replace(/^\w+:\/\/|\/.*/g, '')
    .replace(/^:?(?=\d+$)/, 'localhost:');
  const [, name, port] = /^((?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])\.?(?::(\d{1,5}))?$/.exec(bare) ?? [];
  return name ? { name: THIS_MACHINE.includes(name) ? 'localhost' : name, port } : undefined;
}

/** How a host is named in a question. On this machine each port is another service, so there the port always counts. */
export function hostName(name: string, port: string | number): string {
  return WEB_PORTS.includes(String(port)) && !THIS_MACHINE.includes(name) ? name : `${name}:${port}`;
}

export function hostOf({ hostname, port, protocol }: URL): string {
  return hostName(hostname, port || (protocol === 'https:' ? 443 : 80));
}

export function coversHost(rules: string[], host: string): boolean {
  const wanted = parseHost(host);
  return rules.map(parseHost).some((rule) => {
    if (!rule || !wanted) return false;
    const fitsName =
      rule.name === wanted.name || (rule.name.startsWith('*.') && wanted.name.endsWith(rule.name.slice(1)));
    return fitsName && (!rule.port || (wanted.port ? [wanted.port] : WEB_PORTS).includes(rule.port));
  });
}
