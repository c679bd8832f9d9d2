import { Moon, Sun, SunMoon } from 'lucide-react';
import { useState } from 'react';
import type { Theme } from '../../shared/api';
import { Select } from '../controls/Select';

const ICONS = { system: SunMoon, light: Sun, dark: Moon };
const OPTIONS: { value: Theme; label: string }[] = [
  { value: 'system', label: 'Follow the system' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
];

export function ThemePicker() {
  const [theme, setTheme] = useState<Theme>('system');
  const Icon = ICONS[theme];
  function choose(chosen: Theme) {
    setTheme(chosen);
    void window.stallwatch.setTheme(chosen);
  }
  return (
    <Select label="Theme" look="quiet" options={OPTIONS} value={theme} onChange={choose}>
      <Icon />
    </Select>
  );
}
