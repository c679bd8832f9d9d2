import { failedAs } from './schema';

const BY_ERRNO: Partial<Record<string, string>> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the disk is read-only',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  ENOENT: 'there is no such file or folder',
  EEXIST: 'a file of that name already exists',
  ENOTDIR: 'part of the path is not a folder',
  ENAMETOOLONG: 'the name is too long',
};

/** Why a file could not be read or written, as a clause. */
export function describeFault(error: unknown): string {
  if (failedAs(error, 'full')) return BY_ERRNO.ENOSPC as string;
  if (failedAs(error, 'busy')) return 'another program has it locked';
  if (failedAs(error, 'readOnly', 'cannotOpen')) return 'its folder is read-only or full';
  const { code = '', message } = error as NodeJS.ErrnoException;
  return BY_ERRNO[code] ?? message;
}
