import java.io.BufferedReader;
import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.Timer;
import java.util.TimerTask;
import weka.attributeSelection.GainRatioAttributeEval;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.Utils;

/**
 * Fits one WEKA classifier for weka.py, after warming the virtual machine up.
 *
 * <p>Arguments: the training and the test ARFF file, the number of timed fits, and the class with
 * its options. It prints the median CPU seconds of the fitting thread, which leaves out WEKA's
 * garbage collection, then each test row's probability of the first class. For the class
 * "gain-ratio" it prints zero, then each feature's score.
 */
public class WekaPeer {
    static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();

    public static void main(String[] args) throws Exception {
        Instances train = read(args[0]);
        if (args[3].equals("gain-ratio")) {
            printGainRatios(train);
            return;
        }
        double[] seconds = new double[Integer.parseInt(args[2])];
        Classifier model = create(args);
        if (seconds.length > 0) {
            Instances few = new Instances(train, 0, Math.min(train.numInstances(), 7000));
            for (long start = now(); now() - start < 2e9; ) {
                create(args).buildClassifier(few);
            }
        } else {
            model.buildClassifier(train);
        }
        for (int i = 0; i < seconds.length; i++) {
            model = create(args);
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

    static Classifier create(String[] args) throws Exception {
        String[] options = Arrays.copyOfRange(args, 4, args.length);
        return (Classifier) Utils.forName(Classifier.class, args[3], options);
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
