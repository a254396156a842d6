import type { Project, Prompt } from "../api/types";
import { Listing } from "../state/listing";

export const projects = new Listing<Project>("projects/");
export const prompts = new Listing<Prompt>("prompts/");

export const mayEditProject = (id?: string | null): boolean =>
  !!projects.rows.value?.some((project) => project.id === id && project.access !== "read");
