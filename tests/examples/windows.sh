#!/usr/bin/env bash
# windows.sh COMMAND...: runs a Windows build of classify on what differs there.
set -eu
classify=("$@")
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

# expect WORDS ARGUMENT...: they are in what it prints, whatever its line ends.
expect() {
    local printed
    printed=$("${classify[@]}" "${@:2}" 2>&1 | tr -d '\r')
    [[ $printed == *"$1"* ]] || { echo "FAILED: ${*:2} should print '$1':" "$printed" && exit 1; }
}

awk 'BEGIN { printf "größe,y,种类\r\n"; for (i = 0; i < 200; i++) printf "%d,%d,%s\r\n", i * 37 % 10 + (i < 100 ? 0 : 20), i * 11 % 7, i < 100 ? "klein" : "groß" }' >données.csv
expect "accuracy: 100" train données.csv --label 种类 --model 模型.model --report résumé.html
[[ -s 模型.model && -s résumé.html ]]
expect "saved the model" train données.csv --linear --model 模型.model
expect $'klein\ngroß' predict 模型.model - <<<$'größe,y\n2,3\n25,3'
expect "données.csv is not a model" train - --model données.csv <données.csv
expect "无.csv: cannot open it" train 无.csv

awk 'BEGIN { for (i = 0; i < 120; i++) print (i < 40 ? "__label__spam win \032 a prize" : "__label__ham see you at"), i }' >spam.txt
expect "rows:     120" train - --model spam.model <spam.txt
expect $'spam\nham' predict spam.model - <<<$'win \032 a prize\nsee you'

seq 3000 | awk '{ print $1 % 2, 1 + $1 % 2 ":1" }' >ströme.svm
expect "accuracy: 100" train ströme.svm --stream --epochs 1
