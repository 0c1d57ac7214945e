import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.Random;
import java.util.Timer;
import java.util.TimerTask;
import weka.attributeSelection.GainRatioAttributeEval;
import weka.classifiers.Classifier;
import weka.classifiers.Evaluation;
import weka.core.Instances;
import weka.core.Utils;
import weka.filters.Filter;
import weka.filters.supervised.instance.SMOTE;

/**
 * Fits one WEKA classifier for weka.py, after warming the virtual machine up.
 *
 * <p>Arguments: the training and the test ARFF file, the number of timed fits, and the class with
 * its options. It prints the median CPU seconds of the fitting thread, which leaves out WEKA's
 * garbage collection, then each test row's probability of the first class. For the class
 * "gain-ratio" it prints zero, then each feature's score.
 *
 * <p>With the arguments "study", a list of ARFF files and a quoted command line for each classifier,
 * it runs the smote-ensembles paper's study. For each file it prints the classifiers' accuracy and
 * AUC without SMOTE, with it inside the folds, and with it before them. The CPU seconds come last.
 */
public class WekaPeer {
    static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();

    public static void main(String[] args) throws Exception {
        if (args[0].equals("study")) {
            printStudy(Arrays.copyOfRange(args, 1, args.length));
            return;
        }
        Instances train = read(args[0]);
        if (args[3].equals("gain-ratio")) {
            printGainRatios(train);
            return;
        }
        double[] seconds = new double[Integer.parseInt(args[2])];
        Classifier model = create(args, 3);
        if (seconds.length > 0) {
            Instances few = new Instances(train, 0, Math.min(train.numInstances(), 7000));
            for (long start = now(); now() - start < 2e9; ) {
                create(args, 3).buildClassifier(few);
            }
        } else {
            model.buildClassifier(train);
        }
        for (int i = 0; i < seconds.length; i++) {
            model = create(args, 3);
            long start = now();
            Timer watch = stopAtLimit(start);
            model.buildClassifier(train);
            seconds[i] = (now() - start) / 1e9;
            watch.cancel();
        }
        Arrays.sort(seconds);
        System.out.println(seconds.length > 0 ? seconds[seconds.length / 2] : 0);

        Instances test = read(args[1]);
        for (int row = 0; row < test.numInstances(); row++) {
            System.out.println(model.distributionForInstance(test.instance(row))[0]);
        }
    }

    /** Once this thread has fitted for -Dlimit CPU seconds, prints that time alone and exits. */
    static Timer stopAtLimit(long start) {
        long thread = Thread.currentThread().getId();
        Timer watch = new Timer(true);
        watch.schedule(new TimerTask() {
            public void run() {
                double seconds = (CLOCK.getThreadCpuTime(thread) - start) / 1e9;
                if (seconds > Long.getLong("limit")) {
                    System.out.println(seconds);
                    System.exit(0);
                }
            }
        }, 1000, 1000);
        return watch;
    }

    static void printGainRatios(Instances train) throws Exception {
        GainRatioAttributeEval scorer = new GainRatioAttributeEval();
        scorer.buildEvaluator(train);
        System.out.println(0);
        for (int column = 0; column < train.classIndex(); column++) {
            System.out.println(scorer.evaluateAttribute(column));
        }
    }

    static void printStudy(String[] args) throws Exception {
        String[] commands = Arrays.copyOfRange(args, 1, args.length);
        long start = now();
        for (String path : args[0].split(File.pathSeparator)) {
            Instances rows = read(path);
            crossValidate(rows, commands, false);
            crossValidate(rows, commands, true);
            crossValidate(balanced(rows), commands, false);
        }
        System.out.println((now() - start) / 1e9);
    }

    /** Ten folds, in each of which the classifiers share one run of SMOTE, as faultcast's do. */
    static void crossValidate(Instances table, String[] commands, boolean smote) throws Exception {
        Instances rows = new Instances(table);
        rows.randomize(new Random(1));
        rows.stratify(10);
        Evaluation[] scores = new Evaluation[commands.length];
        for (int i = 0; i < commands.length; i++) {
            scores[i] = new Evaluation(rows);
        }
        for (int fold = 0; fold < 10; fold++) {
            Instances train = smote ? balanced(rows.trainCV(10, fold)) : rows.trainCV(10, fold);
            Instances test = rows.testCV(10, fold);
            for (int i = 0; i < commands.length; i++) {
                Classifier model = create(Utils.splitOptions(commands[i]), 0);
                model.buildClassifier(train);
                for (int row = 0; row < test.numInstances(); row++) {
                    scores[i].evaluateModelOnceAndRecordPrediction(model, test.instance(row));
                }
            }
        }
        for (Evaluation score : scores) {
            System.out.println(score.pctCorrect() / 100 + " " + score.areaUnderROC(0));
        }
    }

    static Instances balanced(Instances rows) throws Exception {
        int[] counts = rows.attributeStats(rows.classIndex()).nominalCounts;
        SMOTE smote = new SMOTE();
        smote.setPercentage(100.0 * (counts[1] - counts[0]) / counts[0]);
        smote.setInputFormat(rows);
        return Filter.useFilter(rows, smote);
    }

    static Classifier create(String[] args, int at) throws Exception {
        String[] options = Arrays.copyOfRange(args, at + 1, args.length);
        return (Classifier) Utils.forName(Classifier.class, args[at], options);
    }

    static Instances read(String path) throws Exception {
        try (BufferedReader reader = new BufferedReader(new FileReader(path))) {
            Instances rows = new Instances(reader);
            rows.setClassIndex(rows.numAttributes() - 1);
            return rows;
        }
    }

    static long now() {
        return CLOCK.getCurrentThreadCpuTime();
    }
}
