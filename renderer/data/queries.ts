import {
  skipToken,
  type UseMutationOptions,
  type UseMutationResult,
  type UseQueryOptions,
  type UseQueryResult,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import type { GatewayClient, MethodName, Params, Result } from "../../gateway/contract/gateway.ts";
import { showError } from "../ui/toast.tsx";
import { useGateway } from "./connection.ts";
import { defaultRefreshEvents, type EventType } from "./refresh.ts";

type QueryOptions<Name extends MethodName> = Omit<UseQueryOptions<Result<Name>>, "queryKey" | "queryFn"> & {
  /** Replaces the method's usual events. One that names sessions refreshes only the queries about them. */
  refreshOn?: EventType[];
};

/** The query key is `[method, params]`. With no params, nothing is asked. */
export function gatewayQuery<Name extends MethodName>(
  gateway: GatewayClient,
  method: Name,
  params: Params<Name> | undefined,
  { refreshOn = defaultRefreshEvents(method), ...options }: QueryOptions<Name> = {},
): UseQueryOptions<Result<Name>> {
  return {
    queryKey: [method, params],
    queryFn: params === undefined ? skipToken : () => gateway.call(method, params),
    meta: { refreshOn },
    ...options,
  };
}

export function useGatewayQuery<Name extends MethodName>(
  method: Name,
  params: Params<Name> | undefined,
  options?: QueryOptions<Name>,
): UseQueryResult<Result<Name>> {
  return useQuery(gatewayQuery(useGateway(), method, params, options));
}

/** A part of an answer. The caller is drawn again only when that part changes. */
export function useGatewayPart<Name extends MethodName, Part>(
  method: Name,
  params: Params<Name>,
  select: (result: Result<Name>) => Part,
): Part | undefined {
  return useQuery({ ...gatewayQuery(useGateway(), method, params), select }).data;
}

/** A failure becomes a toast, unless `onError` is given. */
export function useGatewayMutation<Name extends MethodName>(
  method: Name,
  options?: Omit<UseMutationOptions<Result<Name>, Error, Params<Name>>, "mutationFn">,
): UseMutationResult<Result<Name>, Error, Params<Name>> {
  const gateway = useGateway();
  return useMutation({
    mutationKey: [method],
    mutationFn: (params: Params<Name>) => gateway.call(method, params),
    onError: (error) => showError(error),
    ...options,
  });
}
