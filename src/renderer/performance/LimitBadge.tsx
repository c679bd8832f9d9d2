import common from '../styles/common.module.css';

export function LimitBadge() {
  return (
    <span
      className={common.badge}
      title="These figures stand against the container’s limit, not the whole host."
    >
      Container limit
    </span>
  );
}
