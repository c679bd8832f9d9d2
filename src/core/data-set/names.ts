// What the name of a file or folder says about its part in a training job.

const SYSTEM =
  /^\/(proc|sys|dev|etc|run(?!\/media)|var\/(log|cache|lib\/sss)|nix|snap|(usr\/(local\/)?)?(lib\w*|s?bin|share|include))\//;
const SOFTWARE_FOLDER =
  /\/(site-packages|dist-packages|node_modules|__pycache__|\.git|\.nv|\.triton|torchinductor[^/]*|lib\/python[\d.]+t?)\//;
const OUTPUT_FOLDER =
  /\/(checkpoints?(-\d+)?|ckpts?|weights|logs?|lightning_logs|wandb|mlruns|models--[^/]+)\//i;
const OUTPUT_NAME = /(^|[^a-z])(checkpoint|ckpt|model|weights|optimizer|tfevents)([^a-z]|$)/i;
const NEVER_DATA = new Set(
  'so py pyc pyi whl jar cubin ttf otf mo log out err lock yaml yml toml ini cfg ckpt pth safetensors gguf onnx keras distcp'.split(
    ' ',
  ),
);
const IMAGES = new Set('jpg jpeg png bmp gif webp tif tiff ppm pgm'.split(' '));
const RECORDINGS = new Set('wav flac mp3 ogg opus mp4 avi mkv webm dcm'.split(' '));
const RANDOM_ACCESS = new Set('h5 hdf5 hdf nc mdb lmdb db sqlite sqlite3 rec beton'.split(' '));
const MAYBE_WEIGHTS = new Set(['pt', 'bin', 'pkl', 'npz', '']);

const HOME = /^\/root$|\/(home|users)\d*(\/[^/]+)?$/i;
const COMMON_GROUND = /^\/(|tmp|var|var\/tmp|usr|opt|srv|mnt|media|media\/[^/]+)$/;
const COLLECTION = /^\.?(data-?sets|scratch|cache|downloads|projects|shared?|work)$/i;

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
export const parentOf = (path: string): string => path.slice(0, path.lastIndexOf('/')) || '/';

/** The extension, less any shard number. Data sets mix image formats, so those are one kind. */
export function kindOf(path: string): string {
  const extension = /.\.([a-z][a-z\d]{0,11})([-_.][\d_-]+(of[\d_-]+)?)?$/i.exec(nameOf(path))?.[1];
  const kind = extension?.toLowerCase() ?? '';
  return IMAGES.has(kind) ? 'image' : kind;
}

/** The name without its numbers, which the shards of one set share. */
export const shapeOf = (path: string): string => nameOf(path).replace(/\d+/g, '0');

/** Padding marks one of a series, where a bare number may be a version or a year. */
export const isNumberedShard = (path: string): boolean => /(^|\D)00\d/.test(nameOf(path));

/** One file of this kind holds one sample. */
export const isSampleKind = (kind: string): boolean => kind === 'image' || RECORDINGS.has(kind);
export const isRandomAccessKind = (kind: string): boolean => RANDOM_ACCESS.has(kind);
export const mayHoldWeights = (kind: string): boolean => MAYBE_WEIGHTS.has(kind);

/** False for software, logs and checkpoints. `environment` is the folder above the program's `bin`. */
export function mayBeData(path: string, environment: string | null): boolean {
  if (!path.startsWith('/') || path.endsWith(' (deleted)')) return false;
  const inEnvironment = environment !== null && path.startsWith(`${environment}/`);
  if (SYSTEM.test(inEnvironment ? path.slice(environment.length) : path)) return false;
  const kind = kindOf(path);
  if (SOFTWARE_FOLDER.test(path) || NEVER_DATA.has(kind)) return false;
  // Photographs of logs or of weights are data like any other.
  return isSampleKind(kind) || !(OUTPUT_FOLDER.test(path) || OUTPUT_NAME.test(nameOf(path)));
}

export const isTrainingSplit = (folder: string): boolean =>
  /^train(ing)?([^a-z]|$)/i.test(nameOf(folder));

export const namesHeldOutSplit = (relativePath: string): boolean =>
  /(^|[^a-z])(val|valid|validation|eval|dev|test|testing)([^a-z]|$)/i.test(relativePath);

/** A home folder, or one that everybody uses. */
export const isCommonGround = (folder: string): boolean =>
  HOME.test(folder) || COMMON_GROUND.test(folder);

/** Where people keep many unrelated things side by side. */
export const isCollection = (folder: string): boolean =>
  parentOf(folder) === '/' || COLLECTION.test(nameOf(folder));
