import { expect, it, vi } from 'vitest';
import { notify } from './notify';

const created = vi.hoisted(() => vi.fn());
vi.mock('../../build/icon.png', () => ({ default: 'icon.png' }));
vi.mock('electron', () => ({
  Notification: class {
    constructor(options: unknown) {
      created(options);
    }
    on = () => this;
    show = () => {};
  },
}));

it.runIf(process.platform === 'linux')('keeps a name in the body from becoming markup', () => {
  notify({ title: '<b>.py ended', body: '<a href="x">R&D</a>' }, () => {});
  expect(created).toHaveBeenCalledWith(
    expect.objectContaining({ title: '<b>.py ended', body: '&lt;a href="x"&gt;R&amp;D&lt;/a&gt;' }),
  );
});
