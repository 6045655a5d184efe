import { createContext, useContext } from 'react';
import type { Act, PageFile, PageState } from '../demo/protocol.js';

type WithoutUser<Each> = Each extends unknown ? Omit<Each, 'user'> : never;

export interface Page {
  /** The current person, and their DM with the bot. */
  user: string;
  dm: string;
  people: PageState['people'];
  groups: PageState['groups'];
  /** Does something as the current person. On failure it shows why and gives false. */
  act: (act: WithoutUser<Act>) => Promise<boolean>;
  openFile: (file: PageFile | undefined) => void;
}

export const PageContext = createContext<Page | undefined>(undefined);

export function usePage(): Page {
  const page = useContext(PageContext);
  if (!page) throw new Error('usePage needs a PageContext');
  return page;
}
