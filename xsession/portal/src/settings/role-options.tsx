import { capitalised } from "../ui/format";
import { ROLES } from "./roles";

/** The roles that a service or a provider's group can have. */
export const RoleOptions = ({ chosen }: { chosen?: string }) => (
  <>
    {Object.keys(ROLES)
      .filter((role) => role !== "owner")
      .map((role) => (
        <option key={role} value={role} selected={role === chosen}>
          {capitalised(role)}
        </option>
      ))}
  </>
);
