import type { Format } from '../reading';
import { huggingFace } from './hugging-face';
import { keras } from './keras';
import { lightningRich } from './lightning-rich';
import { plain } from './plain';
import { timm } from './timm';
import { tqdm } from './tqdm';
import { ultralytics } from './ultralytics';

/** The formats for one stream. The first that answers has the line. */
export function createFormats(): Format[] {
  return [tqdm, ultralytics, lightningRich, keras(), huggingFace, timm, plain];
}
