import type { Query } from "../api/http";
import type { ViewName } from "../card/proposals";

export const useFilters = (_view: ViewName): Query => ({});
export const QueueFilters = (_props: { view: ViewName }) => null;
