import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { driverFault, missingLibraryFault, Status } from '../../core/gpu/nvml-status';
import { hasNvidiaCard } from './pci';

function busWith(...devices: [vendor: string, kind: string][]): string {
  const bus = mkdtempSync(join(tmpdir(), 'pci-'));
  onTestFinished(() => rmSync(bus, { recursive: true }));
  devices.forEach(([vendor, kind], slot) => {
    mkdirSync(join(bus, `${slot}`));
    writeFileSync(join(bus, `${slot}`, 'vendor'), `${vendor}\n`);
    writeFileSync(join(bus, `${slot}`, 'class'), `${kind}\n`);
  });
  return bus;
}

it('asks for a driver where there is a card', () => {
  const card = hasNvidiaCard(busWith(['0x8086', '0x060000'], ['0x10de', '0x030200']));
  expect(missingLibraryFault(card).reason).toMatch(/GPU is present.*install the driver/);
  expect(driverFault(Status.driverNotLoaded, card)).toMatchObject({
    state: 'failed',
    reason: expect.stringContaining('modprobe'),
  });
});

it('takes neither another maker’s GPU nor an NVIDIA bridge for a card', () => {
  const card = hasNvidiaCard(busWith(['0x1002', '0x030000'], ['0x10de', '0x060400']));
  expect(missingLibraryFault(card).reason).toContain('has no NVIDIA GPU');
  expect(driverFault(Status.driverNotLoaded, card).state).toBe('unsupported');
});

it('does not guess where the bus is hidden', () => {
  expect(hasNvidiaCard(busWith())).toBeNull();
  expect(hasNvidiaCard(join(busWith(), 'absent'))).toBeNull();
  expect(missingLibraryFault(null).reason).toContain('if this machine has an NVIDIA GPU');
});
