import { type ReactNode, useEffect, useState } from 'react';
import { selectAnnouncement } from '../store/announcement';
import { useAppSelector } from '../store/store';

const SETTLE_MS = 300;

/** Tells a screen reader of each state that lasts long enough to matter. */
export function Announcer(): ReactNode {
  const current = useAppSelector(selectAnnouncement);
  const [spoken, setSpoken] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setSpoken(current), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [current]);
  return (
    <p className="announcer" role="status">
      {spoken}
    </p>
  );
}
