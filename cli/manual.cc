#include "manual.h"

#include <CLI/CLI.hpp>

#include <algorithm>

#include "include/sporeling/inspect.h"
#include "text.h"

namespace sporeling::cli {
namespace {

std::vector<const CLI::App*> commands_of(const CLI::App& app) { return app.get_subcommands(nullptr); }

std::vector<std::string> flags_of(const CLI::Option& option) {
  std::vector<std::string> flags;
  for (const std::string& letter : option.get_snames()) flags.push_back("-" + letter);
  for (const std::string& word : option.get_lnames()) flags.push_back("--" + word);
  return flags;
}

/// Empty for a flag that takes no value.
std::string value_of(const CLI::Option& option) {
  return option.get_items_expected_max() > 0 ? option.get_type_name() : "";
}

std::string roff(std::string_view words) {
  std::string escaped = "\\&";
  for (const char letter : words) escaped += letter == '-' ? "\\-" : letter == '\\' ? "\\e" : std::string(1, letter);
  return escaped;
}

std::string section_of(const CLI::App& command) {
  std::string heading = command.get_name();
  std::string entries;
  for (const CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) continue;
    if (option->get_positional()) heading += " " + option->get_name();
    const std::string name = option->get_positional() ? option->get_name() : join(flags_of(*option), ", ");
    entries +=
        text(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", roff(name), roff(value_of(*option)), roff(option->get_description()));
  }
  return text(".SS {}\n{}.\n{}", heading, roff(command.get_description()), entries);
}

std::string cases_of(const CLI::App& command) {
  std::string cases;
  std::vector<std::string> all;
  for (const CLI::Option* option : command.get_options()) {
    std::string choices = value_of(*option);
    // Placeholders, such as SIDE|H,W, have commas or no bar.
    const bool has_choices = choices.find('|') != std::string::npos && choices.find_first_of(",[") == std::string::npos;
    std::ranges::replace(choices, '|', ' ');
    for (const std::string& flag : flags_of(*option)) {
      all.push_back(flag);
      if (has_choices) cases += text("    '{} {} '*) words='{}' ;;\n", command.get_name(), flag, choices);
    }
  }
  return cases + text("    '{} '*' -'*) words='{}' ;;\n", command.get_name(), join(all, " "));
}

}  // namespace

std::string manual_page(const CLI::App& app) {
  std::string commands;
  for (const CLI::App* command : commands_of(app)) commands += section_of(*command);
  return text(R"(.TH SPORELING 1 "" "Sporeling {}"
.nh
.ad l
.SH NAME
sporeling \- run and train neural networks on this device
.SH SYNOPSIS
.B sporeling
.I COMMAND
[\fIOPTION\fR]...
.SH DESCRIPTION
A model is an ONNX, TFLite, .ms or .mindir file. Every command takes \fB\-\-help\fR.
.SH COMMANDS
{}.SH ENVIRONMENT
.TP
.B SPORELING_MAX_ISA
The most advanced instruction set to use, such as baseline or avx2.
.TP
.B SPORELING_LIMIT_NAME
A limit on what a file may ask for, such as SPORELING_LIMIT_MEMORY_BYTES=2G. The error names the one that is passed.
.SH EXIT STATUS
0 for success, 1 for a failure, and 2 for bad arguments.
)",
              ProductVersion(), commands);
}

std::string bash_completion(const CLI::App& app) {
  std::vector<std::string> names;
  std::string cases;
  for (const CLI::App* command : commands_of(app)) {
    names.push_back(command->get_name());
    cases += cases_of(*command);
  }
  return text(R"sh(# Completes sporeling's commands, flags and choices. Anything else is a file.
_sporeling() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=''
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}} $word" in
{}  esac
  ((COMP_CWORD > 1)) || words='{} --help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _sporeling sporeling
)sh",
              cases, join(names, " "));
}

}  // namespace sporeling::cli
