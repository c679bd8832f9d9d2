import { unescapePath, words } from './fields';

export interface Mount {
  /** major:minor */
  device: string;
  /** The part of the file system that is mounted. */
  root: string;
  mountPoint: string;
  fileSystem: string;
  source: string;
  options: string[];
}

export function parseMountInfo(text: string): Mount[] {
  return text.split('\n').flatMap((line) => {
    const [head = '', tail = ''] = line.split(' - ');
    const [, , device, root, mountPoint] = words(head);
    const [fileSystem, source = '', options = ''] = words(tail);
    if (!device || !root || !mountPoint || !fileSystem) return [];
    return {
      device,
      root: unescapePath(root),
      mountPoint: unescapePath(mountPoint),
      fileSystem,
      source: unescapePath(source),
      options: options.split(','),
    };
  });
}

/** The deepest mount above a path. Of two at one point, the later hides the earlier. */
export function mountHolding(mounts: readonly Mount[], path: string): Mount | undefined {
  return mounts
    .filter(({ mountPoint }) => `${path}/`.startsWith(mountPoint.replace(/\/?$/, '/')))
    .sort((a, b) => a.mountPoint.length - b.mountPoint.length)
    .at(-1);
}
