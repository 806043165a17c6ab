import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.filter.JavadocLikePackageFilter;
import japicmp.model.AccessModifier;
import japicmp.model.JApiBehavior;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiField;
import japicmp.model.JApiMethod;
import japicmp.model.JApiModifier;
import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Prints a line for each incompatible change of the API: its name in the changelog, a tab, and what changed. The arguments are
 * the built release, the built working tree, and Spark's class path.
 */
final class Api {
    /** This jar holds the library as well as the estimators. */
    private static final String JAR = "spark/target/lockstep-spark.jar";

    public static void main(String[] arguments) throws IOException {
        Set<String> before = exports(arguments[0]), after = exports(arguments[1]);
        before.stream().filter(name -> !after.contains(name)).forEach(name -> print(name, "it is no longer exported"));

        File old = new File(arguments[0], JAR), now = new File(arguments[1], JAR);
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
        options.setOldClassPath(List.of((old + ":" + arguments[2]).split(":")));
        options.setNewClassPath(List.of((now + ":" + arguments[2]).split(":")));
        Stream.concat(before.stream(), Stream.of("dev.lockstep.spark"))
                .forEach(name -> options.getFilters().getIncludes().add(new JavadocLikePackageFilter(name, true)));
        List<JApiClass> types =
                new JarArchiveComparator(options).compare(new JApiCmpArchive(old, "old"), new JApiCmpArchive(now, "new"));
        if (before.isEmpty() || types.isEmpty()) {
            throw new IllegalStateException("the release has no API to compare with");
        }
        types.stream().filter(type -> type.getChangeStatus() != JApiChangeStatus.NEW).forEach(Api::report);
    }

    private static Set<String> exports(String root) throws IOException {
        byte[] bytes = Files.readAllBytes(Path.of(root, "src/target/classes/module-info.class"));
        return ModuleDescriptor.read(ByteBuffer.wrap(bytes)).exports().stream()
                .filter(export -> !export.isQualified())
                .map(ModuleDescriptor.Exports::source)
                .collect(toSet());
    }

    private static void report(JApiClass type) {
        String name = simple(type.getFullyQualifiedName());
        if (type.getChangeStatus() == JApiChangeStatus.REMOVED) {
            report("class " + name, List.of(type));
            return;
        }
        List<JApiCompatibility> header = new ArrayList<>(type.getInterfaces());
        header.addAll(List.of(type, type.getSuperclass()));
        report("class " + name, header);
        for (JApiField field : type.getFields()) {
            JApiModifier<AccessModifier> access = field.getAccessModifier();
            // japicmp passes a constant that has become private to its package.
            if (isVisible(access.getOldModifier()) && !isVisible(access.getNewModifier())) {
                print(name + "." + field.getName(), "it is gone or hidden");
            }
            report(name + "." + field.getName(), List.of(field));
        }
        type.getConstructors().forEach(one -> report("new " + name, one, type.getConstructors()));
        type.getMethods().forEach(one -> report(name + "." + one.getName(), one, type.getMethods()));
    }

    /** One of several overloads needs its parameters, so that its name does not excuse the others. */
    private static void report(String name, JApiBehavior member, List<? extends JApiBehavior> all) {
        // japicmp also reports the removal of a constructor that was private to its package.
        Optional<AccessModifier> before = member.getAccessModifier().getOldModifier();
        if (before.isPresent() && !isVisible(before)) {
            return;
        }
        long overloads = all.stream()
                .filter(other -> other.getName().equals(member.getName()))
                .filter(other -> isVisible(other.getAccessModifier().getOldModifier()))
                .map(Api::parameters)
                .distinct()
                .count();
        List<JApiCompatibility> parts = new ArrayList<>(member.getParameters());
        parts.add(member);
        if (member instanceof JApiMethod method) {
            parts.add(method.getReturnType());
        }
        report(overloads > 1 ? name + parameters(member) : name, parts);
    }

    private static boolean isVisible(Optional<AccessModifier> access) {
        return access.filter(Set.of(AccessModifier.PUBLIC, AccessModifier.PROTECTED)::contains).isPresent();
    }

    private static void report(String name, List<? extends JApiCompatibility> parts) {
        String changes = parts.stream()
                .flatMap(part -> part.getCompatibilityChanges().stream())
                .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
                .map(change -> change.getType().name())
                // The superclass reports such a member by its own name.
                .filter(change -> !change.endsWith("_REMOVED_IN_SUPERCLASS"))
                .distinct()
                .collect(joining(", "));
        if (!changes.isEmpty()) {
            print(name, changes);
        }
    }

    private static String parameters(JApiBehavior member) {
        return member.getParameters().stream().map(one -> simple(one.getType())).collect(joining(", ", "(", ")"));
    }

    private static String simple(String type) {
        return type.substring(type.lastIndexOf('.') + 1).replace('$', '.');
    }

    private static void print(String name, String change) {
        System.out.println(name + "\t" + change);
    }
}
