# Completion for bash, and for zsh after `bashcompinit`. The words come from the program's own help.
_gridscope() {
  local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} before=("${COMP_WORDS[@]:1:COMP_CWORD-1}")
  local subcommands subcommand='' choices='' given
  subcommands=$("$program" --help | sed -nE '/^SUBCOMMANDS/,/^$/s/^  ([a-z]+) .*/\1/p')
  for given in "${before[@]}"; do
    [[ $given == -- ]] && return # the rest is the recorded program's
    [[ -z $subcommand ]] && grep -qxFe "$given" <<<"$subcommands" && subcommand=$given
  done
  if [[ ${COMP_WORDS[COMP_CWORD - 1]} == --device ]]; then
    choices='auto cuda cpu'
  elif [[ $word == -* ]]; then
    choices=$("$program" ${subcommand:+"$subcommand"} --help | grep -oE ' --[a-z][a-z-]*' | sort -u)
  elif [[ $subcommand == lesson ]]; then
    choices=$("$program" lesson | cut -d' ' -f1)
  elif [[ -z $subcommand && -n $word ]]; then
    choices=$subcommands
  fi
  # With no choices, the shell completes a file's name.
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _gridscope gridscope
