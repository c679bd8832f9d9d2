/** A file that a process has open for reading, or mapped. */
export interface OpenFile {
  path: string;
  /** Of its descriptor; null for a mapping. */
  position: number | null;
}

const ACCESS_MODE = 0o3;
const O_PATH = 0o10000000;
const MAPPING = /^\S+ (\S{4}) \S+ \S+ \d+ +(\/.*)$/gm;

/** From `/proc/PID/fdinfo/N`. Null unless the descriptor is for reading only. */
export function parseReadPosition(fdinfo: string | null): number | null {
  const [, position, flags] = /^pos:\s+(\d+)\nflags:\s+([0-7]+)/.exec(fdinfo ?? '') ?? [];
  return flags && (parseInt(flags, 8) & (ACCESS_MODE | O_PATH)) === 0 ? Number(position) : null;
}

/** From `/proc/PID/maps`: the files that it maps, other than those that it runs. */
export function parseMappings(maps: string | null): { readOnly: string[]; writable: string[] } {
  const accessByPath = new Map<string, string[]>();
  for (const [, access = '', path = ''] of (maps ?? '').matchAll(MAPPING)) {
    if (!accessByPath.get(path)?.push(access)) accessByPath.set(path, [access]);
  }
  const mappings = { readOnly: [] as string[], writable: [] as string[] };
  for (const [path, accesses] of accessByPath) {
    if (accesses.some((access) => access.includes('x'))) continue;
    mappings[accesses.includes('rw-s') ? 'writable' : 'readOnly'].push(path);
  }
  return mappings;
}
