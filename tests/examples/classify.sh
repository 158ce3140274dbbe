#!/usr/bin/env bash
# classify.sh PROGRAM [DATA]: runs the classify program on files that it writes, or else on the public ones in DATA.
set -u
classify=$1
cd "$(mktemp -d)" || exit 1
trap 'rm -rf "$PWD"' EXIT
failures=0

fault() {
    echo "FAILED: $*"
    failures=$((failures + 1))
}

# expect STATUS WORDS ARGUMENT...: the words are in stdout if the status is 0, and otherwise in stderr.
expect() {
    local status=$1 words=$2
    shift 2
    "$classify" "$@" >out 2>err
    [[ $? == "$status" && $(cat "$( ((status)) && echo err || echo out)") == *"$words"* ]] || fault "$* should give $status and '$words':" "$(cat out err)"
}

# reaches PERCENT ARGUMENT...
reaches() {
    local least=$1
    shift
    expect 0 "accuracy: " "$@"
    awk -v least="$least" '/^accuracy:/ { exit !($2 + 0 >= least) }' out || fault "$* should reach $least:" "$(grep accuracy: out)"
}

if (($# > 1)); then
    [[ -d $2 ]] || { echo "skipped: there is no $2" && exit 77; }
    while read -r least file options; do
        # shellcheck disable=SC2086
        reaches "$least" train "$2/$file" ${options//@/$2/}
    done <<'SETS'
93 tables/iris.csv --folds 10
80 tables/sonar.csv --folds 10
99 tables/banknote_authentication.csv
95 tables/wine.data --label 1
86 tables/adult.data --test @tables/adult.test
85 tables/adult.data --test @tables/adult.test --linear
88 tables/bank.csv
96 tables/letter-recognition.data --label 1
97 tables/optdigits.tra --test @tables/optdigits.tes
99 tables/agaricus-lepiota.data --label 1
97 tables/penguins.csv --label species
76 tables/titanic-train.csv --label Survived
94 tables/DSL-StrongPasswordData.csv --label subject --ignore sessionIndex,rep
98 nsl-kdd/KDDTrain+.txt --label 42 --ignore 43 --linear
96 real/audit.csv --label Risk
99.9 real/cicids_heartbleed.csv
99 real/cicids_sample.csv
96 real/clamp.csv
81 real/credit_default.csv
77 real/credit_scoring.csv --label Status
85 real/fb_live.csv --label status_type
71 real/german_credit.csv --label default
83 real/hotel.csv
96.5 real/hr.csv --label left
97 real/kidney.csv
82 real/lendingclub.csv --label Loan.Length
97.5 real/mammography.csv
86 real/marketing.csv --label Response
93 real/taxis.csv --label payment
78 real/telco.csv
76 libsvm/heart_scale
84 libsvm/a9a --test @libsvm/a9a.t
84 libsvm/a9a --test @libsvm/a9a.t --stream
99 libsvm/agaricus.txt.train --test @libsvm/agaricus.txt.test
97 libsvm/sofia-demo.train --test @libsvm/sofia-demo.test
90.5 text/banking77/train.tsv --test @text/banking77/test.tsv
91.7 text/clinc150/train.tsv --test @text/clinc150/test.tsv
90 text/dga/train.tsv --test @text/dga/test.tsv
95.8 text/langid/train.tsv --test @text/langid/test.tsv
96.4 text/r8/train.tsv --test @text/r8/test.tsv
81.9 text/sst2/train.tsv --test @text/sst2/test.tsv
88.8 text/trec/train.tsv --test @text/trec/test.tsv
88 text/zh_waimai/train.tsv --test @text/zh_waimai/test.tsv
SETS
    expect 0 "classes:  4: 1.0 (2), 2.0 (2), 3.0 (1), 4.0 (1)" train "$2/libsvm/svmlight_classification.txt"
    exit $((failures > 0))
fi

awk 'BEGIN { print "n,x,y,kind"; for (i = 0; i < 200; i++) print i "," i * 37 % 10 + (i < 100 ? 0 : 20) "," i * 11 % 7 "," (i < 100 ? "<script>" : "=1+1"); print "200,1,1," }' >a.csv
reaches 100 train a.csv --model a.model --report a.html
for words in "rows:     201" "column 4 ('kind')" "skipped:  1 row" "would score 50.00%" "training: 200 rows" "precision" "most influential"; do
    grep -qF "$words" out || fault "train should print '$words'"
done
grep -qF "only numbers the rows" err || fault "the row counter should get a notice"
grep -qF "Decision regions" a.html && ! grep -qF "<script" a.html || fault "the report should have regions and no script"
expect 0 $'<script>\n=1+1' predict a.model - <<<$'y;x\n3;2\n3;25'
expect 0 $'prediction,<script>,\'=1+1\n\'=1+1,0.0' predict a.model - --probabilities <<<$'x,y\n29,3'
reaches 100 evaluate a.model a.csv
reaches 100 train - --folds=4 --textbook --rule fixed <a.csv
reaches 100 train a.csv --until-separated --balanced --class-weights '=1+1=2'
expect 0 "layers:   none" train a.csv --threshold 3 --linear --model wary.model
expect 0 "?" predict wary.model - <<<"14.5,3"

awk 'BEGIN { for (i = 0; i < 400; i++) { x = i * 37 % 20 - 9.5; y = i * 13 % 21 - 10.2; print x, y, (x * y > 0) } }' >xor.txt
reaches 95 train xor.txt --report xor.html
grep -q "^layers: .*[a-z]s" out && grep -q "^  column 1 " out && grep -qF "<polyline" xor.html || fault "layers should be named, with the columns that matter"
reaches 90 train xor.txt --units 256 --model xor.model
expect 0 $'1\n0' predict xor.model - <<<$'5 5\n-5 5'

awk 'BEGIN { for (i = 0; i < 90000; i++) print int(i / 30000), i * 7 % 50 ":1", 50 + int(i / 30000) ":" 1 + i % 3 }' >sorted.svm
reaches 100 train sorted.svm --stream --epochs 1 --model s.model --report s.html
expect 0 $'2\n0' predict s.model - <<<$'52:2 900:1\n1 50:2'

expect 0 "weights:  2 3, bias -4" train - --textbook --threshold 0.2 <<<$'a,b,t\n1,1,1\n1,0,-1\n0,1,-1\n0,0,-1'
expect 0 $'<script>\n?\n=1+1' predict a.model - <<<$'x,y\n2,3\n,\n25,3\n,'
expect 0 $'<script>\n?\n=1+1' predict a.model - <<<$'x\ty\n2\t3\n\t\n\n25\t3'
expect 0 "saved" train a.csv --ignore n,y --model one.model
expect 0 $'<script>\n?\n=1+1' predict one.model - <<<$'x\n2\n\n25'
expect 0 "accuracy: " train - <<<$'x,y\n1,a\n2,b'

awk 'BEGIN { for (i = 0; i < 120; i++) print (i < 40 ? "__label__=spam win <b>a prize \033[31m" : "__label__ham see you at"), i }' >spam.txt
reaches 100 train spam.txt --model spam.model --report spam.html
grep -qF "'prize'" out && ! grep -q $'\033' out && ! grep -qF "<b>a" spam.html || fault "words should be named, and stay text"
expect 0 $'=spam\nham\nham' predict spam.model - <<<$'A PRIZE, "now\n\nsee\tyou'
expect 0 "ham,0.666667,'=spam,0.333333" predict spam.model - --top 5 <<<""
expect 1 "line 2: it has several labels" train - <<<$'__label__a one\n__label__a __label__b two'
coproc "$classify" predict spam.model -
echo "win a prize" >&"${COPROC[1]}"
read -r -t 20 answer <&"${COPROC[0]}"
[[ $answer == =spam ]] || fault "a line on a pipe should be answered at once"
kill "$COPROC_PID"

# On random labels, copies of a row must not look like skill.
awk 'BEGIN { srand(1); for (i = 0; i < 100; i++) { row = ""; for (j = 0; j < 30; j++) row = row rand() ","; row = row (rand() < 0.5); for (k = 0; k < 4; k++) print row } }' >copies.csv
expect 0 "accuracy: " train copies.csv --folds 4
awk '/^accuracy:/ { exit !($2 + 0 < 70) }' out || fault "copies of a row should not flatter the accuracy:" "$(grep accuracy: out)"

expect 0 "ROC AUC 1.0000" evaluate a.model a.csv
expect 0 "cut-off: " train xor.txt --recall 1=80% --report xor.html --model xor.model
grep -qF "<h2>Trade-off" xor.html && grep -qF "<h2>Calibration" xor.html || fault "the report should draw the trade-off and the calibration"
expect 0 "?" predict xor.model - <<<"900 900"
expect 0 "?,,," predict xor.model - --top 2 <<<"900 900"
grep -qF "row 1 is far from every row" err || fault "a stranger should get a notice"
expect 0 $'=1+1\t=1+1 leads <script> by' predict a.model - --explain <<<$'x,y\n25,3'
expect 0 "balanced: 50.00%" evaluate a.model - < <(echo x,y,kind && seq 60 | sed 's/.*/2,3,<script>/' && echo "2,3,=1+1")
expect 2 "0 < rate < 1" train a.csv --recall 90
expect 0 "namespace xy {" export a.model --name xy
expect 1 "holds free text" export spam.model
expect 1 "no keyword" export a.model --name class

# Only a model is replaced by a model, and only a report by a report.
cp a.csv b.csv
ln -s new.model link.html
expect 2 "would replace" train a.csv --model new.model --report link.html
expect 2 "b.csv is not a model" train - --model b.csv <b.csv
expect 2 "a.model is not a report" train a.csv --report a.model
cmp -s a.csv b.csv || fault "the data should stay as it was"
expect 1 "it is a folder" train a.csv --model .
[[ ! -s out ]] || fault "a bad output should be found before training"
expect 0 "saved" train a.csv --model link.html
[[ -L link.html && -s new.model ]] || fault "a dangling link should be followed"
"$classify" train a.csv --model piped.model 2>/dev/null | true
[[ -s piped.model ]] || fault "the model should be saved though nobody reads the output"

cp a.model before
expect 1 "line 3, column 2 ('x'): 'ten' is not a number" train - --model a.model < <(sed '3s/,7,/,ten,/' a.csv)
expect 1 "are not among the model's" evaluate a.model - <<<$'x,y,kind\n1,2,cat'
expect 1 "no row has a label" evaluate a.model - <<<$'x,y\n1,2'
expect 1 "a.csv: it is not a perceptron model" predict a.csv a.csv
expect 2 "would replace" train a.csv --model ./a.csv
expect 2 "no option '--lable'" train a.csv --lable kind
expect 2 "needs a whole number" train a.csv --epochs many
expect 2 "needs a whole number >= 1" train a.csv --threads 0
for threads in 1 2; do expect 0 "saved" train sorted.svm --linear --threads $threads --model $threads.model; done
cmp -s 1.model 2.model || fault "the number of threads should not change the model"
expect 0 "usage:" train --help
(ulimit -f 0 && "$classify" train a.csv --model a.model 2>&1) | grep -F "cannot write it" >/dev/null || fault "a full disk should be an error"
cmp -s a.model before || fault "a failed run should leave the model as it was"

if [[ -z ${ASAN_OPTIONS:-} ]]; then # a sanitizer reserves more address space than this
    ulimit -v 1000000
    expect 1 "above the limit" train - <<<"1 4000000000:1"
    seq 400 | awk '{ print $1 % 40, 1 + $1 % 40 * 400000 ":1" }' >wide.svm
    for way in --linear --stream; do
        reaches 100 train wide.svm $way --model wide.model
        (($(wc -c <wide.model) < 100000)) || fault "a model should follow the indices that occur"
    done
    expect 1 "limit of 16384 classes" train - < <(seq 60000 | awk '{ print $1 % 7 "," $1 % 20000 }')
    expect 1 "longer than the limit" train - < <(yes | tr -d '\n')
    expect 1 "damaged" predict - a.csv < <(sed 's/^classes 2/classes 4000000000/' a.model)
fi
exit $((failures > 0))
