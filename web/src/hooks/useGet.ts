import { get, type Query } from "../api/http";
import { type LoadOptions, useLoad } from "./useLoad";

export const useGet = <T>(path: string, query?: Query, how?: LoadOptions) =>
  useLoad([path, query], () => get<T>(path, query), how);
