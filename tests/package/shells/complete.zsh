# Usage: zsh complete.zsh PREFIX LINE
# Types LINE into an interactive zsh, has it insert every completion, and prints the words that result, one a line.
zmodload zsh/zpty
export FOLDER=$1/share/zsh/site-functions ZDOTDIR=$HOME
>$HOME/.zshrc <<'END'
fpath=($FOLDER ${fpath:#*/vendor-completions})
autoload -U compinit && compinit -u
gpulap() { print -rl -- "$@" >$HOME/words; exit }
insert_all() { _main_complete; compstate[insert]=all }
zle -C insert-all complete-word insert_all
bindkey -e '^T' insert-all
zle-line-init() { print READY }
zle -N zle-line-init
END
zpty shell zsh -d -i
zpty -r shell screen '*READY*'
zpty -w shell "$2"$'\C-t'
zpty -r shell >&2
cat $HOME/words && rm $HOME/words
