import { Listing } from "../state/listing";

export interface Project {
  id: string;
  name: string;
  system_prompt: string;
  rules: string[];
}

export interface Prompt {
  id: string;
  name: string;
  text: string;
  shared: boolean;
  editable: boolean;
}

export const projects = new Listing<Project>("projects/");
export const prompts = new Listing<Prompt>("prompts/");
