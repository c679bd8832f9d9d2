/** Podman and CRI-O keep their monitor, conmon, in a group named after the container too. */
const CONTAINER_ID = /(?<![0-9a-f]|conmon-)[0-9a-f]{64}(?![0-9a-f])/g;

/** The containers that /proc/PID/cgroup places a process in: several where they are nested. */
export function parseContainerIds(procCgroup: string | null): string[] {
  return [...new Set(procCgroup?.match(CONTAINER_ID))];
}
