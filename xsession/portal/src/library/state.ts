import type { Project, Prompt } from "../api/types";
import { Listing } from "../state/listing";

export const projects = new Listing<Project>("projects/");
export const prompts = new Listing<Prompt>("prompts/");
