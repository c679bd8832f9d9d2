import { expect } from '@playwright/test';
import { figure, tab, test } from './support/fixtures';
import { chart } from './support/pixels';
import { frameAt, RUN_SECONDS } from './support/training-run';

test('Space freezes figures and verdict while recording goes on', async ({ replay }) => {
  const { page, send } = replay;
  await tab(page, 'Overview').click();
  await page.keyboard.press('Space');
  await expect(page.getByRole('button', { name: 'Back to live' })).toBeVisible();
  await expect(chart(page, 'Disk')).toContainText('14:04:30');
  await send({
    frame: frameAt(RUN_SECONDS + 1, { 'job.mem': 2 ** 30 }),
    state: { verdict: null, job: null },
  });
  await expect(page.getByTestId('job-picker')).toContainText('None found');
  await expect(figure(page, 'job.mem')).toHaveText('18 GiB');
  await expect(page.getByTestId('verdict')).toHaveAttribute('data-cause', 'disk-read');

  await page.keyboard.press('End');
  await expect(figure(page, 'job.mem')).toHaveText('1 GiB');
  await expect(page.getByTestId('verdict')).toHaveAttribute('data-cause', 'collecting');
});

test('W and S zoom, A and D pan, and the past gets its own verdict', async ({ replay }) => {
  const { page } = replay;
  await page.mouse.move(0, 0);
  await page.keyboard.press('KeyS');
  await expect(chart(page, 'Disk')).toContainText('−2 min');
  await page.keyboard.press('KeyW');
  await expect(page.getByTestId('span-picker')).toHaveText('1 min');

  for (let press = 0; press < 5; press++) await page.keyboard.press('KeyA');
  await expect(page.getByTestId('verdict')).toContainText('14:04:00');
  await expect(page.getByTestId('verdict')).toHaveAttribute('data-cause', 'gpu-bound');
  await expect(figure(page, 'gpu.busy')).toHaveText('96%');
  await page.keyboard.press('KeyD');
  await expect(page.getByTestId('verdict')).toContainText('14:04:12');
});

test('Tab reaches every part with a visible focus, and arrows walk the rail', async ({
  replay,
}) => {
  const { page } = replay;
  const stops: string[] = [];
  while (!stops.includes('Disk over time') && stops.length < 30) {
    await page.keyboard.press('Tab');
    const focused = page.locator(':focus');
    await expect(focused).toHaveCSS('outline-style', 'solid');
    stops.push((await focused.getAttribute('aria-label')) ?? (await focused.innerText()));
  }
  expect(stops).toEqual(
    expect.arrayContaining([
      'Performance',
      'Job',
      'Live',
      'Settings',
      'Export',
      'Time range',
      'Time on show',
      'Add a mark',
      'Disk over time',
    ]),
  );

  await tab(page, 'Overview').focus();
  await page.keyboard.press('ArrowDown');
  await expect(page.getByRole('tabpanel')).toHaveAccessibleName('CPU');
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('ArrowUp');
  await expect(page.getByRole('tabpanel')).toHaveAccessibleName('Network');
});

test('? lists the shortcuts, and none fires while typing', async ({ replay: { page } }) => {
  await page.keyboard.press('?');
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toHaveCount(0);

  await page.keyboard.press('/');
  await page.keyboard.type('was 1?');
  await expect(page.getByRole('searchbox')).toHaveValue('was 1?');
  await expect(page.getByRole('button', { name: 'Live', exact: true })).toBeVisible();
});
